package loop

import "errors"

// ErrContextFull is wrapped by a Client's error for a request that does not fit the model's
// window. The session then shortens the loop's history, and calls again.
var ErrContextFull = errors.New("the request does not fit the model's context window")

// ServiceError is a service's own refusal of a model call. An adapter's error wraps it, for
// errors.As. It holds no secret.
type ServiceError struct {
	// Status is the HTTP status, or zero for an error that came inside a reply.
	Status int
	// Code is the service's word for it, such as "insufficient_quota", if it gave one.
	Code    string
	Message string
}

func (e *ServiceError) Error() string { return e.Message }
