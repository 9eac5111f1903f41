package conformance

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/rigdeck/rigdeck/adapters/internal/remote"
	"github.com/rigdeck/rigdeck/adapters/modeltest"
)

// sent returns the request that a client makes under config.
func (a adapter) sent(t *testing.T, config remote.Config) (request *http.Request) {
	config.Transport = transport(func(r *http.Request) (*http.Response, error) {
		request = r
		return response(http.StatusBadRequest, nil, "noted"), nil // a refusal reads the same in every protocol
	})
	_, err := must(a.open(config)).Infer(t.Context(), hello())
	wantError(t, err, "noted")
	return request
}

func TestAKeyGoesOnlyWhereItWasMeantFor(t *testing.T) {
	for _, name := range []string{
		"OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_PROFILE", "ANTHROPIC_WORKSPACE_ID",
	} {
		t.Setenv(name, "stray")
	}
	for _, prefix := range []string{"OPENAI", "ANTHROPIC"} {
		t.Setenv(prefix+"_BASE_URL", "http://stray.test")
		t.Setenv(prefix+"_CUSTOM_HEADERS", "X-Extra: stray")
	}
	t.Setenv("NAMED", "named\r\n")
	eachAdapter(t, func(t *testing.T, a adapter) {
		t.Setenv(a.keyEnv, "usual\n")
		for config, want := range map[remote.Config]string{
			{}: "Bearer usual",
			{BaseURL: "https://" + a.host + ":443/v1/"}:         "Bearer usual",
			{APIKeyEnv: "NAMED"}:                                "Bearer named",
			{APIKeyEnv: "NAMED", APIKey: "given"}:               "Bearer given",
			{BaseURL: "http://models.test", APIKeyEnv: "NAMED"}: "Bearer named",
			{BaseURL: "http://models.test"}:                     "",
			{BaseURL: "http://" + a.host}:                       "",
			{BaseURL: "https://" + a.host + ":8443"}:            "",
			{BaseURL: "https://" + a.host + ".models.test"}:     "",
			{BaseURL: "https://models.test/" + a.host}:          "",
		} {
			request := a.sent(t, config)
			all := fmt.Sprint(request.URL, request.Header)
			if request.Header.Get("Authorization") != want || strings.Contains(all, "stray") ||
				want == "" && (request.Header["Authorization"] != nil || request.Header["X-Api-Key"] != nil) {
				t.Errorf("%+v: want %q, sent %s", config, want, all)
			}
		}
	})
}

func TestABaseURLWorksAsPeopleWriteIt(t *testing.T) {
	eachAdapter(t, func(t *testing.T, a adapter) {
		path := map[modeltest.Protocol]string{modeltest.OpenAI: "/v1/chat/completions", modeltest.Anthropic: "/v1/messages"}[a.protocol]
		// Which protocol a provider's own address gets is for its adapter to say.
		if own := a.sent(t, remote.Config{APIKey: "k"}).URL.String(); !strings.HasPrefix(own, "https://"+a.host+"/v1/") {
			t.Errorf("by default: called %s", own)
		}
		for base, want := range map[string]string{
			"http://models.test/x/v1/":          "http://models.test/x" + path,
			" http://models.test" + path:        "http://models.test" + path,
			"http://models.test/v1?version=two": "http://models.test" + path + "?version=two",
		} {
			if got := a.sent(t, remote.Config{BaseURL: base, APIKey: "k"}).URL.String(); got != want {
				t.Errorf("%q: called %s, want %s", base, got, want)
			}
		}
	})
}

func TestNewNamesWhatIsWrongAndNoSecret(t *testing.T) {
	t.Setenv("TWO_LINES", "secret\nsecret")
	eachAdapter(t, func(t *testing.T, a adapter) {
		t.Setenv(a.keyEnv, " \n")
		for config, want := range map[remote.Config]string{
			{}: a.keyEnv,
			{BaseURL: "http://models.test", APIKeyEnv: "UNSET_KEY"}: "UNSET_KEY",
			{APIKeyEnv: "TWO_LINES"}:                                "TWO_LINES",
			{APIKeyEnv: "sk-secret"}:                                "not hold the key itself",
			{BaseURL: "localhost:11434?secret"}:                     "http://",
			{StallTimeout: -1}:                                      "negative",
		} {
			_, err := a.open(config)
			if wantError(t, err, want); strings.Contains(err.Error(), "secret") {
				t.Errorf("a secret is in %q", err)
			}
		}
	})
}

func TestARedirectIsFollowedOnlyWithinItsOrigin(t *testing.T) {
	eachAdapter(t, func(t *testing.T, a adapter) {
		redirect := func(to string) modeltest.Reply {
			return modeltest.Reply{Status: http.StatusTemporaryRedirect, Header: http.Header{"Location": {to}}}
		}
		_, elsewhere := a.serve(t, modeltest.Reply{Text: "ok"})
		client, server := a.serve(t, redirect("?again"), redirect(elsewhere.BaseURL(a.protocol)))
		_, err := client.Infer(t.Context(), hello())
		wantError(t, err, "not followed")
		if len(server.Requests()) != 2 || elsewhere.Connections() != 0 {
			t.Errorf("%d requests here, %d connections elsewhere", len(server.Requests()), elsewhere.Connections())
		}
	})
}

func TestErrorsAndRetryNoticesHoldNoSecretAndStayShort(t *testing.T) {
	const key = "sk-a/secret+key"
	echo := "bad key " + key + " at /v1?token=secret-in-the-query \x1b[2J\n"
	eachAdapter(t, func(t *testing.T, a adapter) {
		server := modeltest.New(t, modeltest.Script(
			modeltest.Reply{Status: 500, Raw: echo + strings.Repeat("long ", 1e5)},
			modeltest.Reply{Status: 500, Raw: `{"unusual":"sk-a\/secret+key"}`},
			modeltest.Reply{Raw: `data: {"error":"` + strings.Repeat("x", 965) + key + `"}`},
			modeltest.Reply{Status: 401, Text: echo},
		))
		client := must(a.open(remote.Config{BaseURL: server.BaseURL(a.protocol) + "?token=secret-in-the-query", APIKey: key, RetryDelay: 1}))
		var seen screen
		_, refused := client.Infer(t.Context(), seen.watch(hello()))
		wantError(t, refused, "HTTP 401 Unauthorized: bad key [secret:key]")
		server.Close()
		_, unreachable := client.Infer(t.Context(), seen.watch(hello()))
		wantError(t, unreachable, "the connection failed")
		for _, text := range append(seen.retries, refused.Error(), unreachable.Error()) {
			if strings.Contains(strings.ReplaceAll(text, "[secret", ""), "secret") || strings.Contains(text, "sk-a") || strings.ContainsAny(text, "\x1b\n") || len(text) > 1200 {
				t.Errorf("unsafe text: %q", text)
			}
		}
	})
}
