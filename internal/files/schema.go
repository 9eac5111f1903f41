package files

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/rigdeck/rigdeck/core/loop"
	"github.com/rigdeck/rigdeck/internal/scenario"
)

// schema is a JSON Schema of draft 7, the one that editors support best.
type schema struct {
	Dialect     string             `json:"$schema,omitempty"`
	Title       string             `json:"title,omitempty"`
	Description string             `json:"description,omitempty"`
	Ref         string             `json:"$ref,omitempty"`
	Type        []string           `json:"type,omitempty"`
	Enum        []string           `json:"enum,omitempty"`
	Examples    []string           `json:"examples,omitempty"`
	Pattern     string             `json:"pattern,omitempty"`
	Minimum     *int64             `json:"minimum,omitempty"`
	Maximum     *int64             `json:"maximum,omitempty"`
	Required    []string           `json:"required,omitempty"`
	Properties  map[string]*schema `json:"properties,omitempty"`
	// Additional is false, or a *schema.
	Additional  any               `json:"additionalProperties,omitempty"`
	Items       *schema           `json:"items,omitempty"`
	AllOf       []*schema         `json:"allOf,omitempty"`
	AnyOf       []*schema         `json:"anyOf,omitempty"`
	OneOf       []*schema         `json:"oneOf,omitempty"`
	If          *schema           `json:"if,omitempty"`
	Then        *schema           `json:"then,omitempty"`
	Else        *schema           `json:"else,omitempty"`
	Definitions map[shape]*schema `json:"definitions,omitempty"`
}

const (
	rigShape      shape = "rig"
	scenarioShape shape = "scenario"
	entryShape    shape = "entry"
	callShape     shape = "call"
	stepShape     shape = "step"
)

// Schema returns a JSON Schema of both kinds of file, for editors. It checks
// keys and forms. Names that refer to each other are left to Load.
func Schema() []byte {
	root := schema{
		Dialect: "http://json-schema.org/draft-07/schema#", Title: "rigdeck rig or scenario file", Type: []string{"object"},
		If: &schema{AnyOf: requireEach("rig", "script", "steps")}, Then: ref(scenarioShape), Else: ref(rigShape),
		Definitions: scalarSchemas(),
	}
	maps.Copy(root.Definitions, rigSchemas())
	maps.Copy(root.Definitions, scenarioSchemas())
	data, _ := json.MarshalIndent(root, "", "  ") // plain data
	return append(data, '\n')
}

func scalarSchemas() map[shape]*schema {
	const duration = `(0|([0-9]*\.?[0-9]+(ns|us|µs|ms|s|m|h))+)`
	durations := func(pattern string) *schema {
		return &schema{Type: []string{"string", "integer"}, Pattern: pattern, Minimum: new(int64(0)), Maximum: new(int64(0))}
	}
	return map[shape]*schema{
		textShape:     ofType("string", "number", "boolean", "null"),
		textsShape:    byName(ref(textShape)),
		namesShape:    listOf(ref(textShape)),
		flagShape:     anyOf(ofType("boolean", "null"), &schema{Enum: []string{"yes", "no", "on", "off"}}),
		fractionShape: {Type: []string{"number"}, Minimum: new(int64(0))},
		countShape:    whole(new(int64(0)), nil),
		ordinalShape:  whole(new(int64(1)), nil),
		ordinalsShape: listOf(ref(ordinalShape)),
		orderShape:    whole(nil, nil),
		tokensShape:   whole(new(int64(0)), new(int64(MaxTokens))),
		timesShape:    whole(new(int64(1)), new(int64(MaxCalls))),
		repeatShape:   whole(new(int64(1)), new(int64(MaxRepeat))),
		durationShape: durations(`^` + duration + `$`),
		rangeShape:    durations(`^` + duration + `( *\.\. *` + duration + `)?$`),
	}
}

func rigSchemas() map[shape]*schema {
	server := object(&serverRecord)
	server.OneOf = requireEach("command", "url")
	permission := &schema{Enum: permissions()}
	authority := byName(permission)
	authority.Properties = map[string]*schema{
		string(loop.CapabilityRead): permission, string(loop.CapabilityWrite): permission, string(loop.CapabilityExec): permission,
	}
	return map[shape]*schema{
		rigShape:        object(&rigRecord, "primers", "loops"),
		limitsShape:     object(&limitsRecord),
		modelsShape:     byName(object(&modelRecord, "provider", "model")),
		providerShape:   {Enum: providers()},
		serversShape:    byName(server),
		envShape:        anyOf(ref(textsShape), ref(namesShape)),
		loopsShape:      byName(object(&loopRecord)),
		toolsShape:      listOf(&schema{Type: []string{"string"}, Examples: slices.Sorted(maps.Keys(scenario.BuiltinTools))}),
		delegationShape: {Enum: []string{syncOnly, managed}},
		authorityShape:  authority,
		modesShape:      byName(object(&modeRecord)),
	}
}

func scenarioSchemas() map[shape]*schema {
	entry, call, step := object(&entryRecord), object(&callRecord), object(&stepRecord)
	entry.AnyOf, call.OneOf, step.OneOf = requireEach("say", "calls", "fail", "hang"), requireEach(callKinds...), requireEach(ops()...)
	orText := func(s *schema) *schema { return anyOf(s, ref(textShape)) }
	return map[shape]*schema{
		scenarioShape:  object(&scenarioRecord, "rig"),
		rigOrPathShape: anyOf(ref(rigShape), ofType("string")),
		exploreShape:   object(&exploreRecord),
		scriptShape:    byName(listOf(ref(entryShape))),
		entryShape:     orText(entry),
		callsShape:     listOf(ref(callShape)),
		callShape:      call,
		argsShape:      orText(ofType("object")),
		startShape:     object(&startCallRecord),
		sendShape:      object(&sendCallRecord),
		childShape:     orText(object(&childCallRecord)),
		stepsShape:     listOf(ref(stepShape)),
		stepShape:      step,
		submitShape:    orText(object(&submitRecord)),
		startStepShape: object(&startStepRecord),
		sendStepShape:  object(&sendStepRecord),
		childStepShape: orText(object(&childStepRecord)),
		answerShape:    orText(object(&answerRecord)),
		restartShape:   anyOf(object(&restartRecord), ref(flagShape)),
		shutdownShape:  anyOf(object(&shutdownRecord, "grace"), ref(durationShape)),
		expectShape:    withWords(object(expectRecord()), scenario.OutcomeFields),
		refusalsShape:  object(refusalsRecord()),
		checkShape: anyOf(
			withWords(object(loopCheck(), "loop"), scenario.LoopFields), withWords(object(messageCheck(), "message"), scenario.MessageFields),
			withWords(object(toolCheck(), "tool"), scenario.ToolFields), object(refusalsCheck(), "refusals"),
		),
	}
}

// object allows an empty body if it requires no key.
func object(r *record, required ...string) *schema {
	s := &schema{Type: []string{"object"}, Required: required, Properties: map[string]*schema{}, Additional: false}
	if len(required) == 0 {
		s.Type = append(s.Type, "null")
	}
	for _, k := range r.keys {
		s.Properties[k.name] = &schema{Description: k.doc, AllOf: []*schema{ref(k.shape)}} // draft 7 ignores what is beside a $ref
	}
	return s
}

func withWords[R any](s *schema, table []scenario.Field[R]) *schema {
	for _, field := range table {
		if field.Words != nil {
			s.Properties[field.Key].AllOf = []*schema{anyOf(&schema{Enum: slices.Concat(field.Words, []string{""})}, ofType("null"))}
		}
	}
	return s
}

func requireEach(names ...string) (choices []*schema) {
	for _, name := range names {
		choices = append(choices, &schema{Required: []string{name}})
	}
	return choices
}

// whole also allows the text 50_000, which is no number to YAML 1.2.
func whole(least, most *int64) *schema {
	return &schema{Type: []string{"integer", "string", "null"}, Pattern: `^[0-9][0-9_]*$`, Minimum: least, Maximum: most}
}

func ref(name shape) *schema { return &schema{Ref: "#/definitions/" + string(name)} }

func ofType(types ...string) *schema { return &schema{Type: types} }

func anyOf(choices ...*schema) *schema { return &schema{AnyOf: choices} }

func byName(each *schema) *schema { return &schema{Type: []string{"object", "null"}, Additional: each} }

func listOf(each *schema) *schema {
	return anyOf(&schema{Type: []string{"array", "null"}, Items: each}, each)
}
