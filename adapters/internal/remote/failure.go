package remote

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/tidwall/gjson"
)

const maxReasonBytes = 1000

// transientError is a failure that another attempt may cure.
type transientError struct {
	reason string
	// wait is how long the service asked to be left alone.
	wait time.Duration
}

func (e *transientError) Error() string { return e.reason }

// Transient returns a failure that is retried. Any other error ends the call.
func Transient(reason string) error { return &transientError{reason: reason} }

// ErrEndedEarly is the failure of a stream that never said it was complete.
var ErrEndedEarly = Transient("the stream ended before the reply did")

// Refused returns the failure for a reply that the model or a filter withheld.
func Refused(why string) error { return errors.New("the model refused to answer: " + why) }

// lastingKinds are the types and codes of errors that say the request is at fault.
var lastingKinds = []string{
	"invalid_request_error", "authentication_error", "permission_error", "not_found_error", "billing_error",
	"request_too_large", "context_length_exceeded", "insufficient_quota", "invalid_api_key", "content_filter",
}

// carriedFailure returns the error inside a successful response, if it has one.
func carriedFailure(event gjson.Result) error {
	for _, path := range []string{"error", "choices.0.error", "x_groq.error"} {
		if report := event.Get(path); report.Str != "" || report.IsObject() && len(report.Map()) > 0 {
			return reportedFailure(report)
		}
	}
	if event.Get("object").Str == "error" || event.Get("type").Str == "error" {
		return reportedFailure(event)
	}
	return nil
}

// reportedFailure takes an error to be transient unless it shows otherwise: the
// service had accepted the request, after all.
func reportedFailure(report gjson.Result) error {
	reason := "the reply carried an error: " + reasonIn(report)
	for _, field := range []string{"code", "status_code", "status", "type"} {
		value := report.Get(field)
		code := int(value.Int())
		isStatus := code >= http.StatusBadRequest && code < 600
		switch {
		case isStatus && transientStatus(code), value.Str == "tool_use_failed", value.Str == "rate_limit_exceeded":
			return Transient(reason)
		case isStatus, slices.Contains(lastingKinds, value.Str):
			return errors.New(reason)
		}
	}
	return Transient(reason)
}

// reasonIn finds the sentence in an error document, wherever its service puts it.
func reasonIn(report gjson.Result) string {
	for _, path := range []string{"error", "0.error"} {
		if inner := report.Get(path); inner.IsObject() {
			report = inner
		}
	}
	for _, path := range []string{"message", "detail", "error"} {
		if reason := report.Get(path).Str; reason != "" {
			// A gateway's own sentence says little: its upstream's is under metadata.
			return strings.TrimSpace(reason + " " + report.Get("metadata.raw").String())
		}
	}
	return report.String()
}

// describe makes an error fit for a journal and a terminal: free of secrets, on
// one line and short.
func (e *Endpoint) describe(err error) string {
	text := e.secrets.Redact(err.Error())
	text = strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsPrint(r) }), " ")
	if len(text) > maxReasonBytes {
		text = text[:maxReasonBytes] + "…"
	}
	return strings.ToValidUTF8(text, "")
}
