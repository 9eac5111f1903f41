package cmd

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rigdeck/rigdeck/core/session/journal"
	"github.com/rigdeck/rigdeck/core/session/report"
	"github.com/rigdeck/rigdeck/core/session/trace"
	"github.com/rigdeck/rigdeck/internal/plain"
)

// output shows a session in one of the four forms. The default is the trace.
type output struct {
	*app
	asJSON, asEvents, quiet bool
	lines                   *trace.Writer
}

func (a *app) outputFlags(command *cobra.Command) *output {
	o := &output{app: a, lines: trace.NewWriter(a.stdout)}
	command.Flags().BoolVar(&o.asJSON, "json", false, "print the report, as JSON")
	command.Flags().BoolVar(&o.asEvents, "events", false, "print one JSON event per line")
	command.Flags().BoolVarP(&o.quiet, "quiet", "q", false, "print nothing but what went wrong")
	command.MarkFlagsMutuallyExclusive("json", "events", "quiet")
	return o
}

func (o *output) asTrace() bool { return !o.asJSON && !o.asEvents && !o.quiet }

// show writes events that are durable.
func (o *output) show(events ...journal.Event) {
	switch {
	case o.asTrace():
		o.lines.Write(events...)
	case o.asEvents:
		for _, event := range events {
			encoded, _ := event.MarshalJSON() // events are plain data
			_, _ = o.stdout.Write(append(plain.JSON(encoded), '\n'))
		}
	}
}

// conclude writes what follows the events. Each ending is made only if its form is wanted.
func (o *output) conclude(summary func() string, result func() report.Report) {
	switch {
	case o.asTrace():
		fmt.Fprint(o.stdout, summary())
	case o.asJSON:
		o.printJSON(result())
	}
}

// printJSON writes a value of plain data to stdout.
func (a *app) printJSON(value any) {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		panic(err) // no input can make plain data fail to encode
	}
	_, _ = a.stdout.Write(plain.JSON(encoded.Bytes()))
}

// printText writes foreign text of any number of lines to stdout.
func (a *app) printText(text string) {
	fmt.Fprintln(a.stdout, strings.TrimSuffix(plain.Block(text), "\n"))
}
