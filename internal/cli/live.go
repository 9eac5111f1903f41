package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/loop"
	"github.com/rigdeck/rigdeck/core/session"
	"github.com/rigdeck/rigdeck/internal/live"
	"github.com/rigdeck/rigdeck/internal/machine"
	"github.com/rigdeck/rigdeck/internal/plain"
	"github.com/rigdeck/rigdeck/internal/scenario"
	"github.com/rigdeck/rigdeck/internal/wiring"
	"github.com/rigdeck/rigdeck/tui"
)

type liveFlags struct {
	on, allowMCP bool
	workspace    string
	grace        time.Duration
}

func (f *liveFlags) register(command *cobra.Command) {
	command.Flags().BoolVar(&f.on, "live", false, "use real models and tools")
	command.Flags().StringVar(&f.workspace, "workspace", "", "with --live, the `DIR` that tools work in (default: this folder, or a resumed session's own)")
	command.Flags().BoolVar(&f.allowMCP, "allow-mcp", false, "with --live, start the rig's MCP servers without asking")
	command.Flags().DurationVar(&f.grace, "grace", session.DefaultGrace, "with --live, how long work in flight may go on at a shutdown")
}

func (a *app) wiring(attended live.Config, unasked bool, consent func(context.Context, []string) error) wiring.Config {
	// The default store is hidden even when another is in use: it has sessions too.
	hidden := []string{defaultStore()}
	if a.saves() {
		hidden = append(hidden, a.storePath())
	}
	return wiring.Config{Workspace: a.live.workspace, Hidden: hidden, Live: attended, Consent: consent, Unasked: unasked}
}

var errNoConsent = errors.New("no MCP server was started: that needs your consent, on a terminal or with --allow-mcp")

func (a *app) openLiveInWorkbench(ctx context.Context, s *scenario.Scenario, screen tui.Attendance) (*live.World, error) {
	attended := live.Config{ManualApprovals: true, Progress: screen.Progress}
	return wiring.Open(ctx, s, a.wiring(attended, a.live.allowMCP, func(ctx context.Context, servers []string) error {
		if a.live.allowMCP || screen.Consent(ctx, servers) {
			return nil
		}
		return errNoConsent
	}))
}

func (a *app) openLiveOnTerminal(ctx context.Context, s *scenario.Scenario) (*live.World, error) {
	attended := live.Config{Progress: a.reportRetry, AskInOrder: true, ManualApprovals: s.AnswersApprovals()}
	if !attended.ManualApprovals {
		attended.Approver = a.approver()
	}
	return wiring.Open(ctx, s, a.wiring(attended, a.live.allowMCP || !canAsk(), func(ctx context.Context, servers []string) error {
		a.warn("This rig starts MCP servers:")
		for _, server := range servers {
			a.warn("  %s", plain.Line(server))
		}
		if a.live.allowMCP || a.confirm(ctx, "", "Start them?") {
			return nil
		}
		return errNoConsent
	}))
}

// reportRetry runs on a model call's goroutine, so it leaves stdout alone.
func (a *app) reportRetry(id identity.LoopID, progress loop.Progress) {
	if progress.Retry != "" {
		fmt.Fprintf(a.stderr, "%s: %s\n", plain.Line(id), plain.Line(progress.Retry))
	}
}

// approver asks on the terminal, so it needs AskInOrder. Without a terminal it
// denies, and says once for each capability how to allow it.
func (a *app) approver() session.Approver {
	var explained sync.Map
	return func(ctx context.Context, approval session.Approval) error {
		chain := plain.Line(strings.ReplaceAll(string(approval.Loop), "/", " > "))
		if !canAsk() {
			if _, again := explained.LoadOrStore(approval.Capability, true); !again {
				fmt.Fprintf(a.stderr, "Denied %s to %s: there is no terminal to ask on. To allow it, give the primer `authority: {%s}`, and no loop below it a stricter one.\n",
					plain.Line(approval.Name), chain, plain.Line(allowing(approval.Capability)))
			}
			return errors.New(machine.NobodyToAsk)
		}
		// The bar keeps a preview's own lines from passing for the question's.
		preview := "  | " + strings.ReplaceAll(strings.TrimSuffix(approval.Preview, "\n"), "\n", "\n  | ")
		if !a.confirm(ctx, fmt.Sprintf("\n%s asks for %s (%s):\n%s\n", chain, plain.Line(approval.Name), approval.Capability, preview), "Allow it?") {
			return errors.New("the user said no")
		}
		return nil
	}
}

func allowing(capability loop.Capability) string {
	if capability == loop.CapabilityExec {
		return "write: allow, exec: allow"
	}
	return string(capability) + ": allow"
}
