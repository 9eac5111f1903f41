package subagent

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/session/journal"
)

type arguments struct {
	Action  journal.Action     `json:"action"`
	Agent   identity.AgentName `json:"agent,omitempty"`
	Mode    identity.ModeName  `json:"mode,omitempty"`
	Child   identity.LoopID    `json:"child,omitempty"`
	Message string             `json:"message,omitempty"`
	Wait    *bool              `json:"wait,omitempty"`
	Timeout string             `json:"timeout,omitempty"`
}

// Parse turns a model's arguments into a request. Beside an error it returns as
// much of the request as it could read, for the journal.
func Parse(raw json.RawMessage) (journal.Request, error) {
	var given arguments
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.DisallowUnknownFields()
	err := explain(decoder.Decode(&given))
	if err == nil && len(bytes.TrimSpace(raw[decoder.InputOffset():])) > 0 {
		err = errors.New("text follows the arguments")
	}
	request := journal.Request{
		Action: given.Action, By: journal.ByModel, Agent: given.Agent, Mode: given.Mode,
		Target: given.Child, Text: given.Message, Wait: given.Wait == nil || *given.Wait,
	}
	if err == nil && given.Timeout != "" {
		if request.Timeout, err = time.ParseDuration(given.Timeout); err != nil {
			err = errors.New(`timeout must be a duration with a unit, such as "30s"`)
		}
	}
	return request, err
}

// explain rewords a decoding error, whose own text names Go types.
func explain(err error) error {
	if err == nil {
		return nil
	}
	mismatch, isMismatch := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case isMismatch && mismatch.Field == "wait":
		return errors.New("wait must be true or false")
	case isMismatch && mismatch.Field != "":
		return fmt.Errorf("%s must be a string", mismatch.Field)
	case strings.HasPrefix(err.Error(), "json: unknown field"):
		return errors.New(strings.TrimPrefix(err.Error(), "json: "))
	}
	return errors.New("the arguments are not a JSON object")
}

// Arguments returns what a model would write to make the request.
func Arguments(request journal.Request) json.RawMessage {
	written := arguments{
		Action: request.Action, Agent: request.Agent, Mode: request.Mode, Child: request.Target, Message: request.Text,
	}
	if request.Action.CarriesMessage() && !request.Wait {
		written.Wait = new(false)
	}
	if request.Timeout != 0 {
		written.Timeout = request.Timeout.String()
	}
	return json.RawMessage(encode(written))
}
