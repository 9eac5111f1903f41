package openai

import (
	"bytes"
	"context"
	"net/http"

	"github.com/rigdeck/rigdeck/adapters/internal/remote"
)

// send makes a request whose body, if it has one, is JSON. The SDK's way to do that,
// its Client, would link every service of the SDK: 16 MB more of program.
func send(ctx context.Context, endpoint *remote.Endpoint, method, address string, body []byte) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	if endpoint.Key != "" {
		request.Header.Set("Authorization", "Bearer "+endpoint.Key)
	}
	return endpoint.Do(request)
}
