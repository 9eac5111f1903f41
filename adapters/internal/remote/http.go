package remote

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

const (
	maxRedirects  = 5
	maxErrorBytes = 64 << 10
)

// sharedTransport keeps enough idle connections for a wide fan-out to use them
// again; Go's default keeps two for each host.
var sharedTransport = &http.Transport{
	Proxy:               http.ProxyFromEnvironment,
	DialContext:         (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
	TLSHandshakeTimeout: 10 * time.Second,
	ForceAttemptHTTP2:   true,
	// Without pings, every retry would go down the same dead connection.
	HTTP2:               &http.HTTP2Config{SendPingTimeout: time.Minute},
	MaxIdleConnsPerHost: 1024,
	IdleConnTimeout:     90 * time.Second,
}

func newHTTPClient(transport http.RoundTripper) *http.Client {
	if transport == nil {
		transport = sharedTransport
	}
	return &http.Client{Transport: transport, CheckRedirect: stayAtOrigin}
}

// stayAtOrigin keeps the key, and the history, from following a redirect to
// another scheme, host or port.
func stayAtOrigin(next *http.Request, via []*http.Request) error {
	first := via[0]
	if len(via) > maxRedirects || next.Method != first.Method || next.URL.Scheme != first.URL.Scheme || next.URL.Host != first.URL.Host {
		return http.ErrUseLastResponse
	}
	return nil
}

// Do is the HTTP client of an SDK. It words failures itself, since an SDK reads
// an error's body without bound and puts the whole URL in the text.
func (e *Endpoint) Do(request *http.Request) (*http.Response, error) {
	request.URL.User, request.URL.RawQuery = e.base.User, e.base.RawQuery
	response, err := e.client.Do(request)
	if err != nil {
		return nil, connectionFailure(err)
	}
	if response.StatusCode < http.StatusMultipleChoices {
		return response, nil
	}
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBytes)) // the status says enough
	_ = response.Body.Close()
	return nil, statusFailure(response, body)
}

func connectionFailure(err error) error {
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted || errors.Is(err, http.ErrSchemeMismatch) {
		return err
	}
	return Transient("the connection failed: " + err.Error())
}

func statusFailure(response *http.Response, body []byte) error {
	code := response.StatusCode
	status := strings.TrimSpace(fmt.Sprintf("HTTP %d %s", code, http.StatusText(code)))
	if target, err := response.Location(); err == nil && code < http.StatusBadRequest {
		return fmt.Errorf("%s to %s, which was not followed: if you trust it, correct the base URL", status, bare(target))
	}
	said := complaint{status: code, header: response.Header, message: strings.TrimSpace(string(body))}
	if document := gjson.Parse(said.message); document.IsObject() || document.IsArray() {
		said.report, said.message = errorIn(document), reasonIn(document)
	}
	return said.failure(status)
}
