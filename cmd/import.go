package cmd

import (
	"github.com/spf13/cobra"

	"github.com/rigdeck/rigdeck/cmd/internal/importer"
	"github.com/rigdeck/rigdeck/core/scenario"
	"github.com/rigdeck/rigdeck/rigfile"
)

func (a *app) importCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "import PATH",
		Short: "Print a rig made from docker-agent teams or Claude Code subagents",
		Long: "Print a rig file made from a docker-agent (cagent) team, a Claude Code subagent, or a folder of either.\n" +
			"The rig never grants more than its source. All that was dropped or guessed is listed on stderr.",
		Example: "  rigdeck import agent.yaml > team.yaml\n  rigdeck import .claude/agents > team.yaml",
		Args:    takes(cobra.ExactArgs(1)),
		RunE: func(_ *cobra.Command, args []string) error {
			imported, err := importer.Import(args[0])
			if err != nil {
				return err
			}
			_, _ = a.stdout.Write(rigfile.Write(&scenario.Scenario{RigOnly: true, Rig: imported.Rig})) // the error is kept for Main
			if len(imported.Notes) > 0 {
				a.warn("%v", imported.Notes)
			}
			return nil
		},
	}
}
