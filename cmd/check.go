package cmd

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/rigdeck/rigdeck/core/rig/analysis"
	"github.com/rigdeck/rigdeck/core/session/journal"
	"github.com/rigdeck/rigdeck/internal/plain"
	"github.com/rigdeck/rigdeck/rigfile"
	"github.com/rigdeck/rigdeck/rigfile/snapshot"
)

// checked is what check says of one file: its problems, or else its findings.
type checked struct {
	File     string   `json:"file"`
	OK       bool     `json:"ok"`
	Problems []string `json:"problems,omitempty"`
	*analysis.Findings
}

func (a *app) checkCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "check [PATH...]",
		Short: "Validate rigs and scenarios, and show what each rig allows",
		Long: "Validate the rigs and scenarios in the given files and folders (default: this folder and those below it).\n" +
			"For each, show the worst case that its limits allow, its cycles, what can never be started or used,\n" +
			"and who can reach write, exec or an MCP server. Nothing is run or saved.",
		Example:           "  rigdeck check team.yaml\n  rigdeck check scenarios --json",
		ValidArgsFunction: completeFiles,
		RunE:              func(command *cobra.Command, args []string) error { return a.check(command.Context(), args, asJSON) },
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print every finding, as a JSON array with an object for each file")
	return command
}

func (a *app) check(ctx context.Context, paths []string, asJSON bool) error {
	found, err := snapshot.Find(paths, "")
	if err != nil {
		return err
	} else if len(found) == 0 {
		return errors.New("found no rig or scenario to check; `rigdeck init` writes one")
	}
	var results []checked
	var verdict error
	for _, file := range found {
		if ctx.Err() != nil {
			return failed(errors.New("interrupted"))
		}
		result := checkFile(file)
		for _, problem := range result.Problems {
			a.warn("%s", problem)
			verdict = errBadInput
		}
		if asJSON {
			results = append(results, result)
		} else if result.OK {
			fmt.Fprintf(a.stdout, "%s: ok\n", plain.Line(file))
			for _, line := range result.Lines() {
				fmt.Fprintln(a.stdout, "  "+line)
			}
		}
	}
	if asJSON {
		a.printJSON(results)
	}
	return verdict
}

func checkFile(file string) checked {
	result := checked{File: file}
	rig, err := describeRig(file)
	if problems, several := errors.AsType[rigfile.Problems](err); several {
		for _, problem := range problems {
			result.Problems = append(result.Problems, problem.String())
		}
	} else if err != nil {
		result.Problems = []string{err.Error()}
	} else {
		result.OK, result.Findings = true, new(analysis.Analyze(rig))
	}
	return result
}

// describeRig returns the rig of a rig file or a scenario file.
func describeRig(file string) (*journal.Rig, error) {
	loaded, err := rigfile.Read(file)
	if err != nil {
		return nil, err
	}
	return loaded.Rig.Describe()
}
