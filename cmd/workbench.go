package cmd

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/internal/suggest"
	"github.com/rigdeck/rigdeck/persist"
	"github.com/rigdeck/rigdeck/rigfile"
	"github.com/rigdeck/rigdeck/tui"
)

func (a *app) workbenchCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "rigdeck [FILE]",
		Short: "See, test and trust a team of LLM agents",
		Long: "rigdeck is a workbench for scoped delegation between LLM agents.\n\n" +
			"With a rig or scenario FILE it opens that; with none, it offers examples, nearby files and saved sessions.",
		Example:           "  rigdeck\n  rigdeck scenarios/demo.yaml\n  rigdeck team.yaml --live",
		Args:              takes(oneFile),
		ValidArgsFunction: completeFiles,
	}
	a.live.register(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		var config tui.Config
		if len(args) > 0 {
			config.File = args[0]
			s, err := rigfile.Read(config.File)
			if err != nil {
				return err
			}
			if a.live.on && len(s.Rig.Models) == 0 {
				return fmt.Errorf("%s: --live needs `models` in the rig", config.File)
			}
		}
		return a.withStore(func(store persist.Store) error {
			config.Store = store
			return a.workbench(command.Context(), config)
		})
	}
	return command
}

// oneFile tells a mistyped command from a file.
func oneFile(command *cobra.Command, args []string) error {
	if len(args) > 0 && !rigfile.IsYAML(args[0]) {
		if _, err := os.Stat(args[0]); err != nil {
			return fmt.Errorf("there is no command or file %q%s", args[0], suggest.Hint(args[0], commandNames(command)))
		}
	}
	return cobra.MaximumNArgs(1)(command, args)
}

func (a *app) watchCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "watch ID", Short: "Follow a session in the workbench, read-only",
		Example: "  rigdeck sessions watch 3fa9",
	}
	return a.onSession(command, func(ctx context.Context, store persist.Store, id identity.SessionID) error {
		return a.workbench(ctx, tui.Config{Store: store, Watch: id})
	})
}

func (a *app) workbench(ctx context.Context, config tui.Config) error {
	if !hasTerminal() {
		return errors.New("the workbench needs a terminal; without one, use `rigdeck run FILE` or `rigdeck sessions show ID`")
	}
	config.Saved, config.Grace = a.saves(), a.live.grace
	config.Left = func(id identity.SessionID, live bool) {
		a.warn("Session %s is saved. To go on with it:\n  %s", id, a.resumeLine(id, live))
	}
	if a.live.on {
		config.Live = a.bindForWorkbench
	}
	return tui.Run(ctx, config)
}
