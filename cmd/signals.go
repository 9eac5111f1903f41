package cmd

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// watchSignals returns a context that ends at the first SIGINT, SIGTERM or SIGHUP,
// and one that ends at the second. The third ends the process, which loses
// nothing: all that was shown is durable.
func watchSignals() (stop, forced context.Context) {
	// With this, a write to a closed pipe is an error and not the end of the
	// process. Unlike signal.Ignore, it is not inherited by tools.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	forced, endForced := context.WithCancel(context.Background())
	stop, endStop := context.WithCancel(forced)
	go func() {
		<-signals
		endStop()
		<-signals
		endForced()
		signal.Stop(signals)
	}()
	return stop, forced
}
