package workspace

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/rigdeck/rigdeck/adapters/internal/arguments"
	"github.com/rigdeck/rigdeck/core/loop"
	"github.com/rigdeck/rigdeck/internal/plain"
)

// tool is a built-in tool whose arguments are the struct A. The tags of A's
// fields give both the schema and the checks: json (required unless omitempty)
// and doc.
type tool[A any] struct {
	workspace   *Workspace
	name        string
	description string
	capability  loop.Capability
	run         func(context.Context, loop.ToolRequest, A) (string, error)
}

// parameter is a field of a tool's arguments, and encodes as its schema.
type parameter struct {
	Type        string `json:"type"`
	Description string `json:"description"`
	name        string
	required    bool
}

var schemaTypes = map[reflect.Kind]string{reflect.String: "string", reflect.Bool: "boolean", reflect.Uint: "integer", reflect.Float64: "number"}

func (tool[A]) parameters() (parameters []parameter) {
	for field := range reflect.TypeFor[A]().Fields() {
		name, optional := strings.CutSuffix(field.Tag.Get("json"), ",omitempty")
		parameters = append(parameters, parameter{schemaTypes[field.Type.Kind()], field.Tag.Get("doc"), name, !optional})
	}
	return parameters
}

func (t tool[A]) Spec() loop.ToolSpec {
	schema := struct {
		Type       string               `json:"type"`
		Properties map[string]parameter `json:"properties"`
		Required   []string             `json:"required,omitempty"`
		Additional bool                 `json:"additionalProperties"`
	}{Type: "object", Properties: map[string]parameter{}}
	for _, p := range t.parameters() {
		if schema.Properties[p.name] = p; p.required {
			schema.Required = append(schema.Required, p.name)
		}
	}
	encoded, _ := json.Marshal(schema) // strings always encode
	return loop.ToolSpec{Name: t.name, Description: t.description, Schema: encoded, Capability: t.capability}
}

func (t tool[A]) Call(ctx context.Context, request loop.ToolRequest) (string, error) {
	w := t.workspace
	w.calls.RLock()
	defer w.calls.RUnlock()
	if err := errors.Join(context.Cause(w.life), context.Cause(ctx)); err != nil {
		return "", err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(w.life, func() { cancel(errClosed) })()
	parsed, err := t.parse(request.Arguments)
	if err != nil {
		return w.secrets.Result("", err)
	}
	return w.secrets.Result(t.run(ctx, request, parsed))
}

func (t tool[A]) parse(raw json.RawMessage) (parsed A, err error) {
	var given map[string]json.RawMessage
	if len(raw) > 0 && json.Unmarshal(arguments.Unquote(t.Spec().Schema, raw), &given) != nil {
		return parsed, t.misuse("the arguments are not a JSON object")
	}
	parameters := t.parameters()
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !slices.ContainsFunc(parameters, func(p parameter) bool { return p.name == name }) {
			return parsed, t.misuse("there is no argument %.40q", name)
		}
	}
	for i, p := range parameters {
		value, field := given[p.name], reflect.ValueOf(&parsed).Elem().Field(i)
		switch absent := value == nil || string(value) == "null"; {
		case absent && p.required:
			return parsed, t.misuse("%q is missing", p.name)
		case !absent && json.Unmarshal(value, field.Addr().Interface()) != nil:
			return parsed, t.misuse("%q cannot be %.40s (%s)", p.name, value, strings.TrimSuffix(p.Description, "."))
		}
	}
	return parsed, nil
}

// misuse says what is wrong with a call, and what a right one looks like.
func (t tool[A]) misuse(format string, values ...any) error {
	var usage []string
	for _, p := range t.parameters() {
		optional := "?"
		if p.required {
			optional = ""
		}
		usage = append(usage, fmt.Sprintf("%q%s: %s", p.name, optional, p.Type))
	}
	return fmt.Errorf("%s; call %s with {%s}", fmt.Sprintf(format, values...), t.name, strings.Join(usage, ", "))
}

// previewed is a tool that can show what a call would do.
type previewed[A any] struct {
	tool[A]
	// preview also returns the file, as it is now, that the call would change.
	preview func(A) (string, fileVersion, error)
}

// Preview implements loop.Previewer. A call that would fail now is shown whole,
// since the calls before it may yet change its file.
func (t previewed[A]) Preview(raw json.RawMessage) string {
	var preview string
	var file fileVersion
	parsed, err := t.parse(raw)
	if err == nil {
		preview, file, err = t.preview(parsed)
	}
	if err != nil {
		preview = t.workspace.secrets.Redact(fmt.Sprintf("As things stand, this call fails: %v\n%s", err, raw))
	}
	preview = plain.Visible(preview)
	if t.capability == loop.CapabilityWrite {
		t.workspace.versions.showed(preview, file)
	}
	return preview
}
