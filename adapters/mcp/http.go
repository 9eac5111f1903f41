package mcp

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// remote is a link to a server at a URL.
type remote struct {
	sdk.StreamableClientTransport
	endpoint    *url.URL
	headers     map[string]string
	connections *http.Transport
}

func (s *Server) newRemote() *remote {
	r := &remote{endpoint: s.endpoint, headers: s.settings, connections: &http.Transport{Proxy: http.ProxyFromEnvironment}}
	r.Endpoint, r.HTTPClient, r.MaxEventSize = s.config.URL, &http.Client{Transport: r}, maxMessage
	// Nothing here listens for what a server sends unasked, and a call to a dead
	// server should fail rather than sit through a long series of reconnections.
	r.DisableStandaloneSSE, r.MaxRetries = true, 1
	return r
}

// RoundTrip sees every request, redirected ones too. It refuses other origins
// outright, since arguments and the session's id are no less private than headers.
func (r *remote) RoundTrip(request *http.Request) (*http.Response, error) {
	if origin(request.URL) != origin(r.endpoint) {
		if request.Body != nil {
			_ = request.Body.Close() // a RoundTripper must
		}
		return nil, fmt.Errorf("the server redirects to another origin, %s; if you trust that, put it in the url", origin(request.URL))
	}
	request = request.Clone(request.Context())
	for name, value := range r.headers {
		request.Header.Set(name, value)
	}
	response, err := r.connections.RoundTrip(request)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, maxMessage)
	}
	return response, err
}

func origin(address *url.URL) string {
	usualPort := map[string]string{"http": ":80", "https": ":443"}[address.Scheme]
	return address.Scheme + "://" + strings.TrimSuffix(strings.ToLower(address.Host), usualPort)
}

func (r *remote) close() { r.connections.CloseIdleConnections() }

func (r *remote) fail(cause error) error {
	r.close()
	return withoutURL(cause)
}

// withoutURL keeps a URL's query, which may hold a secret, out of an error.
func withoutURL(err error) error {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err
	}
	return err
}
