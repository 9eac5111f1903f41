// Package arguments corrects a mistake that small models make in tool calls: they
// put numbers and flags in quotes.
package arguments

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// literals gives the text of each type's values.
var literals = map[string]*regexp.Regexp{
	"boolean": regexp.MustCompile(`^(true|false)$`),
	"integer": regexp.MustCompile(`^-?(0|[1-9]\d*)$`),
	"number":  regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?$`),
}

// Unquote takes the quotes off each top-level argument that is a number or a flag, if
// its schema wants one and takes no string. Every other byte stays as it is.
func Unquote(schema, given json.RawMessage) json.RawMessage {
	object := gjson.ParseBytes(given)
	if !object.IsObject() || !gjson.ValidBytes(given) {
		return given
	}
	properties := gjson.GetBytes(schema, "properties").Map()
	var unquoted json.RawMessage
	copied := 0
	for name, value := range object.ForEach {
		if value.Type != gjson.String {
			continue
		}
		if literal, found := literalFor(typesOf(properties[name.Str]), value.Str); found {
			unquoted = append(append(unquoted, given[copied:value.Index]...), literal...)
			copied = value.Index + len(value.Raw)
		}
	}
	if unquoted == nil {
		return given
	}
	return append(unquoted, given[copied:]...)
}

func literalFor(types []string, text string) (literal string, found bool) {
	if slices.Contains(types, "string") {
		return "", false
	}
	literal = strings.ToLower(text) // Python writes True
	return literal, slices.ContainsFunc(types, func(name string) bool { return literals[name] != nil && literals[name].MatchString(literal) })
}

// typesOf returns the types that a schema allows. One that names none, such as a
// reference, may allow a string.
func typesOf(schema gjson.Result) (types []string) {
	for _, name := range schema.Get("type").Array() {
		types = append(types, name.Str)
	}
	if types != nil {
		return types
	}
	for _, choice := range slices.Concat(schema.Get("anyOf").Array(), schema.Get("oneOf").Array()) {
		types = append(types, typesOf(choice)...)
	}
	if types == nil {
		return []string{"string"}
	}
	return types
}
