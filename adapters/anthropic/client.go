// Package anthropic calls models over Anthropic's Messages API.
package anthropic

import (
	"context"
	"net/http"
	"time"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"github.com/rigdeck/rigdeck/adapters/internal/portable"
	"github.com/rigdeck/rigdeck/adapters/internal/remote"
	"github.com/rigdeck/rigdeck/core/loop"
)

// KeyEnv is the usual variable for an Anthropic key.
const KeyEnv = "ANTHROPIC_API_KEY"

var provider = remote.Provider{Host: "api.anthropic.com", KeyEnv: KeyEnv, Surplus: []string{"/v1/messages", "/v1"}}

// Config says where a Client calls, and with which key. Nothing else is read
// from the environment, proxy settings apart. The zero value is Anthropic itself.
type Config struct {
	// BaseURL is the address up to "/v1/messages".
	BaseURL string
	// APIKeyEnv names the variable that holds the key. Without it, Anthropic's own
	// address gets the key in KeyEnv, and any other address gets none.
	APIKeyEnv string
	// APIKey is the key itself. It takes the place of any variable.
	APIKey string
	// Retries bounds the retries after transient faults. Zero means 4. Negative
	// means no retry at all, and no waiting for a busy service.
	Retries int
	// RetryDelay is the first pause, which then doubles. Zero means 500 ms.
	RetryDelay time.Duration
	// RetryFor is how long rate limits and overload are waited out. Zero means 10 minutes.
	RetryFor time.Duration
	// StallTimeout is the longest silence within a reply. Twice as much is
	// allowed before its first output. Zero means 5 minutes.
	StallTimeout time.Duration
	// Transport replaces the connection pool that all clients share.
	Transport http.RoundTripper
}

// Client is a loop.Client. It is safe for concurrent use.
type Client struct {
	endpoint *remote.Endpoint
	api      sdk.MessageService
}

// New returns a Client, or says which variable lacks its key. It makes no request.
func New(config Config) (*Client, error) {
	endpoint, err := remote.Open(provider, remote.Config(config))
	if err != nil {
		return nil, err
	}
	options := []option.RequestOption{
		option.WithBaseURL(endpoint.BaseURL()), option.WithHTTPClient(endpoint), option.WithMaxRetries(0),
		option.WithoutOpenTelemetry(), option.WithOpenTelemetryPropagation(false),
	}
	if endpoint.Key != "" {
		options = append(options, option.WithAPIKey(endpoint.Key))
	}
	// The SDK sends a bearer token. Other servers may know only the older header.
	if endpoint.Key != "" && !endpoint.Own {
		options = append(options, option.WithHeader("X-Api-Key", endpoint.Key))
	}
	// sdk.NewClient would add keys and headers from the environment, and link
	// every other service into the program.
	return &Client{endpoint: endpoint, api: sdk.NewMessageService(options...)}, nil
}

// Secrets implements loop.SecretHolder.
func (c *Client) Secrets() map[string]string { return c.endpoint.Secrets() }

// DescribeModel implements loop.ModelDescriber, from a catalogue that is built in.
func (c *Client) DescribeModel(_ context.Context, model loop.Model) loop.Model {
	return c.endpoint.DescribeModel(model)
}

// Infer implements loop.Client.
func (c *Client) Infer(ctx context.Context, request loop.Request) (loop.Reply, error) {
	source := portable.Source{Provider: "anthropic", Host: c.endpoint.Hostname(), Model: request.Model.Name}
	params, err := newParams(&request, source)
	if err != nil {
		return loop.Reply{}, err
	}
	send := func(fresh bool) (loop.Reply, error) {
		return c.endpoint.Infer(ctx, &request, remote.Call{
			// The body is read raw: the SDK's stream takes plain JSON for an empty reply.
			Send: func(ctx context.Context, response **http.Response) error {
				return c.api.NewStreaming(ctx, params, option.WithResponseInto(response)).Err()
			},
			Assemble: func() remote.Assembler { return newAssembler(&request, source, fresh) },
		})
	}
	first, err := send(false)
	if !rejectsThinking(err) || !dropThinking(params.Messages) {
		return first, err
	}
	request.Report(loop.Progress{Retry: "retry without earlier thinking: " + err.Error()})
	reply, err := send(true)
	reply.Usage = reply.Usage.Plus(first.Usage)
	return reply, err
}
