package cmd

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rigdeck/rigdeck/internal/plain"
	"github.com/rigdeck/rigdeck/rigfile/snapshot"
)

type testFlags struct {
	update                 bool
	golden, pattern, junit string
}

func (a *app) testCommand() *cobra.Command {
	var flags testFlags
	command := &cobra.Command{
		Use:   "test [PATH...]",
		Short: "Run scenarios and compare each with its golden snapshot",
		Long: "Run the scenarios in the given files and folders (default: this folder and those below it),\n" +
			"and compare each trace with NAME.golden. No session is saved.",
		Example:           "  rigdeck test\n  rigdeck test --update\n  rigdeck test scenarios --golden golden --run quota --junit report.xml",
		ValidArgsFunction: completeFiles,
		RunE:              func(command *cobra.Command, args []string) error { return a.test(command.Context(), args, flags) },
	}
	command.Flags().BoolVarP(&flags.update, "update", "u", false, "write the goldens of the scenarios whose expectations hold")
	command.Flags().StringVar(&flags.golden, "golden", "", "keep the goldens in `DIR`, not beside the scenarios")
	command.Flags().StringVar(&flags.pattern, "run", "", "test only scenarios whose path or name matches the regular expression `PATTERN`")
	command.Flags().StringVar(&flags.junit, "junit", "", "also write a JUnit XML report to `FILE`")
	return command
}

func (a *app) test(ctx context.Context, paths []string, flags testFlags) error {
	pattern, err := regexp.Compile(flags.pattern)
	if err != nil {
		return fmt.Errorf("--run: %w", err)
	}
	found, err := snapshot.Find(paths, flags.golden)
	if err != nil {
		return err
	}
	var results junitSuite
	for c := range snapshot.Run(ctx, found, snapshot.Options{GoldenDir: flags.golden, Match: pattern}) {
		label, problem := "FAIL", ""
		if c.Err == nil {
			label, problem = judge(c, flags.update)
		}
		fmt.Fprintf(a.stdout, "%-7s %s\n", label, plain.Line(c.File))
		if c.Err != nil {
			a.warn("%v", c.Err)
		} else if problem != "" {
			a.printText(problem)
		}
		_ = a.stdout.Flush() // the error is kept for Main
		results.add(c, problem)
	}
	if ctx.Err() != nil {
		return failed(errors.New("interrupted"))
	}
	return a.concludeTests(results, flags)
}

// judge returns a scenario's label, and why it failed, if it did.
func judge(c snapshot.Case, update bool) (label, problem string) {
	diff, err := snapshot.Compare(c.Golden, c.Trace)
	missing := errors.Is(err, snapshot.ErrMissing)
	switch {
	case len(c.Failures) > 0:
		return "FAIL", strings.Join(append(c.Failures, diff), "\n")
	case update && (missing || diff != ""):
		if err = snapshot.Update(c.Golden, c.Trace); err == nil {
			return "updated", ""
		}
	case missing:
		return "FAIL", err.Error() + "; write it with --update, and read it"
	case diff != "":
		return "FAIL", diff
	}
	if err != nil {
		return "FAIL", err.Error()
	}
	return "ok", ""
}

func (a *app) concludeTests(results junitSuite, flags testFlags) error {
	if results.Tests == 0 && flags.pattern != "" {
		return fmt.Errorf("no scenario matches --run %q", flags.pattern)
	} else if results.Tests == 0 {
		return errors.New("found no scenario to test; `rigdeck init` writes one")
	}
	unsound := results.Failures + results.Errors
	fmt.Fprintf(a.stdout, "%d passed, %d failed\n", results.Tests-unsound, unsound)
	if flags.junit != "" {
		if err := results.write(flags.junit); err != nil {
			return err
		}
	}
	switch {
	case results.Errors > 0:
		return errBadInput
	case results.Failures > 0:
		return errFailed
	}
	return nil
}
