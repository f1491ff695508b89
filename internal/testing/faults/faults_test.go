package faults_test

import (
	"net/http"
	"slices"
	"time"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator"
)

// fault disturbs one request.
type fault struct {
	name   string
	effect simulator.Fault
	// routes limits the fault to the requests that it can strike. Nil is all of them.
	routes []simulator.Route
	// interrupts sends Ctrl-C while the request is under way.
	interrupts bool
	// retriesOff makes the fault stand for a failure that outlasts all retries.
	retriesOff bool
	// onOneServer marks a fault that the transport handles, which is the same for every server.
	onOneServer bool
}

var (
	createRoutes = []simulator.Route{
		simulator.RouteCreateSandboxV1, simulator.RouteCreateSandboxV2, simulator.RouteRequestBuild, simulator.RouteCreateSnapshot,
		simulator.RouteCreateVolume, simulator.RouteCreateSecret, simulator.RouteCreateWebhook, simulator.RouteAdminCreateAPIKey,
	}
	saveRoutes = []simulator.Route{simulator.RoutePauseSandbox, simulator.RouteCreateSnapshot}
)

var faults = []fault{
	{name: "429", onOneServer: true, effect: simulator.Fault{Reply: simulator.ErrorReply(http.StatusTooManyRequests, "Rate limit exceeded", "Retry-After", "0")}},
	{name: "503", retriesOff: true, effect: simulator.Fault{Reply: simulator.ErrorReply(http.StatusServiceUnavailable, "upstream is down")}},
	{name: "lost reply", effect: simulator.Fault{LoseReply: true}},
	{name: "half a reply", onOneServer: true, effect: simulator.Fault{CutReply: true}},
	{name: "stalled reply", onOneServer: true, effect: simulator.Fault{StallReply: true}},
	{name: "interrupt", interrupts: true},
	{name: "late create", routes: createRoutes, effect: simulator.Fault{
		Reply: simulator.ErrorReply(http.StatusGatewayTimeout, "upstream request timeout"), ActAfter: simulator.UntilReleased,
	}},
	{name: "busy node", routes: saveRoutes, effect: simulator.Fault{NodeBusy: true}},
	{name: "failed node", routes: append([]simulator.Route{simulator.RouteUpdateNetwork}, saveRoutes...), effect: simulator.Fault{NodeFails: true}},
}

func (f fault) canStrike(route simulator.Route) bool {
	return f.routes == nil || slices.Contains(f.routes, route)
}

// server is an E2B to sweep against.
type server struct {
	name   string
	config simulator.Config
}

// saveDuration keeps a pause or a snapshot open for long enough to notice that its caller has hung up.
const saveDuration = 50 * time.Millisecond

var (
	cloud = server{"cloud", simulator.Config{SaveDuration: saveDuration}}
	// A server that is only compatible may ignore list filters, and its gateway's clock may be wrong.
	carelessCloud      = careless(simulator.Cloud)
	carelessSelfHosted = careless(simulator.SelfHosted)

	bothServers = []server{cloud, carelessSelfHosted}
)

func careless(generation simulator.Generation) server {
	return server{"careless " + generation.String(), simulator.Config{
		Generation: generation, SaveDuration: saveDuration, IgnoreListFilters: true, DateOffset: -10 * time.Minute,
	}}
}

// faultsFor returns the faults to inject on the nth of a scenario's servers.
func faultsFor(nth int) []fault {
	return slices.DeleteFunc(slices.Clone(faults), func(f fault) bool { return f.onOneServer && nth > 0 })
}
