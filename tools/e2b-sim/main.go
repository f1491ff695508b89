// Command e2b-sim serves a simulated E2B API on loopback. Once it is listening
// it prints the environment variables that aim a client at it.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	if err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "e2b-sim:", err)
		os.Exit(1)
	}
}

type options struct {
	listen    string
	sandboxes uint
	config    simulator.Config
}

func parseOptions(args []string, usage io.Writer) (options, error) {
	o := options{config: simulator.Config{NoRequestLog: true}}
	flags := flag.NewFlagSet("e2b-sim", flag.ContinueOnError)
	flags.SetOutput(usage)
	flags.StringVar(&o.listen, "listen", "127.0.0.1:0", "loopback `address` to listen on; port 0 picks a free one")
	flags.Func("generation", "`version` of the server: cloud (the default) or self-hosted", func(value string) error {
		for _, generation := range []simulator.Generation{simulator.Cloud, simulator.SelfHosted} {
			if value == generation.String() {
				o.config.Generation = generation
				return nil
			}
		}
		return errors.New("use cloud or self-hosted")
	})
	limits := &o.config.Limits
	flags.IntVar(&limits.Sandboxes, "max-sandboxes", 20, "sandboxes that may run at once")
	flags.IntVar(&limits.Builds, "max-builds", 20, "builds that may wait or run at once")
	flags.IntVar(&limits.Hours, "max-hours", 1, "hours that a sandbox may run without a pause")
	flags.IntVar(&limits.CPUCount, "max-cpu-count", 8, "CPUs that a template may have")
	flags.IntVar(&limits.MemoryMB, "max-memory-mb", 8192, "memory that a template may have, in MiB")
	flags.DurationVar(&o.config.BuildDuration, "build-duration", 0, "time that a build takes")
	flags.DurationVar(&o.config.Latency, "latency", 0, "delay before every reply")
	flags.BoolVar(&o.config.SkipUnpacking, "skip-unpacking", false, "discard uploads unopened, for benchmarks")
	flags.UintVar(&o.sandboxes, "sandboxes", 0, "sandboxes of the template base to start with, whatever the limit")
	if err := flags.Parse(args); err != nil {
		return o, err
	}
	switch address, err := netip.ParseAddrPort(o.listen); {
	case flags.NArg() > 0:
		return o, fmt.Errorf("unexpected argument %q; see -help", flags.Arg(0))
	case min(limits.Sandboxes, limits.Builds, limits.Hours, limits.CPUCount, limits.MemoryMB) < 1:
		return o, errors.New("each -max limit must be at least 1")
	case err != nil || !address.Addr().IsLoopback():
		return o, fmt.Errorf("-listen %q is not a loopback address with a port, such as 127.0.0.1:0", o.listen)
	}
	return o, nil
}

// run serves until ctx ends.
func run(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	o, err := parseOptions(args, stderr)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", o.listen)
	if err != nil {
		return err
	}
	sim := simulator.New(o.config)
	defer sim.Close()
	sim.SeedSandboxes(int(o.sandboxes), simulator.SandboxSeed{})

	server := &http.Server{Handler: sim, ReadHeaderTimeout: time.Minute}
	defer context.AfterFunc(ctx, func() { server.Close() })()
	fmt.Fprintf(stdout, "E2B_API_URL=http://%[1]s\nE2B_SANDBOX_URL=http://%[1]s\nE2B_API_KEY=%[2]s\n", listener.Addr(), simulator.APIKey)
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
