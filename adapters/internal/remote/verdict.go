package remote

import (
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// verdict says what can be done about a failure.
type verdict int

const (
	// lasting would fail again.
	lasting verdict = iota
	// tooLong would fail again unless the request were shorter.
	tooLong
	// transient is worth a few more attempts.
	transient
	// busy is a rate limit or overload, which passes with time.
	busy
)

// statusOverloaded is Anthropic's own status.
const statusOverloaded = 529

// Services agree on neither statuses nor codes, so some errors are known only by
// their wording, which is listed in lower case.
var (
	tooLongCodes   = []string{"context_length_exceeded", "exceed_context_size_error", "prompt_too_long", "request_too_large"}
	tooLongPhrases = []string{
		"maximum context length",               // OpenAI, Azure, DeepSeek, Mistral, OpenRouter, vLLM
		"exceeds the context window",           // OpenAI's Responses
		"reduce the length of the messages",    // OpenAI, Groq
		"prompt is too long",                   // Anthropic
		"exceed context limit",                 // Anthropic, counting max_tokens
		"exceeds the maximum number of tokens", // Gemini
		"input is too long",                    // Bedrock
		"longer than the maximum model length", // vLLM
		"exceeds the available context size",   // llama.cpp
		"context size has been exceeded",       // llama.cpp, LM Studio
		"greater than the context length",      // LM Studio
		"context length of only",               // LM Studio
		"prompt too long",                      // Ollama, Z.ai
		"maximum prompt length",                // xAI
		"maximum allowed input length",         // OpenRouter
		"the model's context length",           // Together
		"context window exceeds limit",         // MiniMax
		"exceeded model token limit",           // Kimi
		"range of input length",                // Alibaba
		"context length exceeded",
	}

	// These come with status 429, like a rate limit.
	unpaidCodes = []string{
		"insufficient_quota", "credit_balance_exhausted", "billing_error", "billing_hard_limit_reached", "billing_not_active",
		"organization_usage_limit_exceeded", "exceeded_current_quota_error",
	}
	unpaidPhrases = []string{"insufficient balance", "credit balance is too low", ", limit: 0,"}

	busyCodes = []string{
		"rate_limit_exceeded", "rate_limit_error", "too_many_requests", "slow_down", "resource_exhausted",
		"overloaded_error", "server_overloaded", "engine_overloaded_error", "unavailable",
	}
	busyPhrases = []string{"overloaded", "rate limit", "too many requests"}

	lastingCodes = []string{
		"invalid_request_error", "authentication_error", "permission_error", "not_found_error",
		"invalid_api_key", "content_filter", "invalid_prompt",
	}
)

// complaint is what a service said was wrong.
type complaint struct {
	// status is zero for an error inside a reply.
	status int
	header http.Header
	// report is the error's JSON, if it had any, and message its sentence.
	report  gjson.Result
	message string
}

// codes returns the service's words for the error, the most exact first.
func (c complaint) codes() (codes []string) {
	for _, path := range []string{"details.error_code", "code", "type", "status"} {
		if code := c.report.Get(path); code.Str != "" && code.Str != errorEvent && !isErrorStatus(code.Int()) {
			codes = append(codes, code.Str)
		}
	}
	return codes
}

func (c complaint) hasCode(known ...string) bool {
	return slices.ContainsFunc(c.codes(), func(code string) bool { return slices.Contains(known, strings.ToLower(code)) })
}

func (c complaint) says(phrases ...string) bool {
	message := strings.ToLower(c.message)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(message, phrase) })
}

// statedStatus returns the response's status, or the one that an error inside a reply quotes.
func (c complaint) statedStatus() int {
	for _, path := range []string{"code", "status_code", "status"} {
		if quoted := c.report.Get(path).Int(); c.status == 0 && isErrorStatus(quoted) {
			return int(quoted)
		}
	}
	return c.status
}

func isErrorStatus(code int64) bool { return code >= http.StatusBadRequest && code < 600 }

func (c complaint) verdict() verdict {
	status, advice := c.statedStatus(), c.header.Get("X-Should-Retry")
	switch {
	case c.isTooLong(status):
		return tooLong
	case c.isUnpaid(), advice == "false":
		return lasting
	case status == http.StatusTooManyRequests, status == http.StatusServiceUnavailable, status == statusOverloaded:
		return busy
	case c.status == 0 && c.hasCode(busyCodes...):
		return busy
	case status == http.StatusRequestTimeout, status >= http.StatusInternalServerError, advice == "true":
		return transient
	case c.status == 0 && c.hasCode("tool_use_failed"): // Groq's model wrote a bad call, and may do better
		return transient
	case status != 0, c.hasCode(lastingCodes...):
		return lasting
	case c.says(busyPhrases...):
		return busy
	}
	return transient // the service had accepted the request, after all
}

func (c complaint) isTooLong(status int) bool {
	// The phrase is OpenAI's and Groq's for one request that is over a whole minute's tokens.
	if status == http.StatusRequestEntityTooLarge || c.hasCode(tooLongCodes...) || c.says("request too large for") {
		return true
	}
	// A rate limit may advise shorter prompts too.
	return status != http.StatusTooManyRequests && c.says(tooLongPhrases...)
}

// isUnpaid reports whether the account is out of credit, or of quota for the day.
func (c complaint) isUnpaid() bool {
	return c.hasCode(unpaidCodes...) || c.says(unpaidPhrases...) ||
		slices.ContainsFunc(c.codes(), func(code string) bool { return strings.Contains(code, "_spend_limit_") }) ||
		strings.Contains(c.report.Get("details.#.violations.#.quotaId").Raw, "PerDay") // Gemini
}
