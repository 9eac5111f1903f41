package tui

func when(holds bool, text string) string {
	if holds {
		return text
	}
	return ""
}

func unwritable(b *bench) string {
	if b.status.ReadOnly != "" {
		return "Read-only: " + b.status.ReadOnly
	}
	return when(b.status.Err != nil, "The session has stopped. Mend the cause, and resume it.")
}

func inThePast(b *bench) string {
	return when(b.tape.Rewound(), "This is the past: f forks from here, and } returns to the present.")
}

func settled(b *bench) string {
	return when(b.status.Settled, "Nothing is left to play: R starts over, and [ steps back.")
}

func noNextMoment(b *bench) string {
	return when(!b.tape.Rewound() && (unwritable(b) != "" || b.status.Settled), "This is the last moment so far.")
}

func atTheStart(b *bench) string {
	return when(b.tape.Telling(b.tape.State().Seq) == 1, "This is the session's start.")
}

func onWallClock(b *bench) string {
	return when(b.status.Live, "This session runs on real models, in real time.")
}

func aPrimer(b *bench) string {
	return when(b.scene().Selected.Parent == nil, "A primer cannot be stopped: i interrupts it and all below it.")
}

// unmanaged is a warning, not an obstacle: the refusal is the session's to give.
func unmanaged(b *bench) string {
	parent := b.scene().Selected.Parent
	if parent == nil || parent.Agent.Managed {
		return ""
	}
	return string(parent.ID.Short()) + " is sync_only, and that needs delegation: managed."
}

func noModelCall(b *bench) string {
	return when(b.tape.State().InFlight == 0, "No loop is calling its model: t gives the primer something to answer.")
}

func noApproval(b *bench) string {
	return when(b.tape.State().Asking == 0, "Nothing waits for approval.")
}

func noScenario(b *bench) string {
	return when(b.host.Scenario == nil, "A Go program made this session, so only that program can start it over.")
}
