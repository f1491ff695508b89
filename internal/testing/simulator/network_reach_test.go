package simulator_test

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator"
)

func TestMappedRangesAndProxiesOpenAddresses(t *testing.T) {
	denyAll, proxy := []string{"0.0.0.0/0"}, &simulator.Proxy{Address: "proxy.example.com:1080"}
	for _, c := range []struct {
		egress simulator.Egress
		host   string
		want   bool
	}{
		{simulator.Egress{AllowOut: []string{"::ffff:1.0.0.0/96"}, DenyOut: denyAll}, "203.0.113.1", true},
		{simulator.Egress{AllowOut: []string{"::ffff:1.0.0.0/96"}, DenyOut: denyAll}, "example.com", true},
		{simulator.Egress{AllowOut: []string{"::ffff:1.0.0.0/104"}, DenyOut: denyAll}, "203.0.113.1", false},
		{simulator.Egress{DenyOut: []string{"::ffff:1.0.0.0/96"}}, "203.0.113.1", true},
		{simulator.Egress{AllowOut: []string{"10.0.0.0/8"}, DenyOut: denyAll}, "10.1.1.1", false},
		{simulator.Egress{AllowOut: []string{"10.0.0.0/8"}, DenyOut: denyAll, Proxy: proxy}, "10.1.1.1", true},
		{simulator.Egress{DenyOut: denyAll, Proxy: proxy}, "10.1.1.1", false},
	} {
		if got := c.egress.Permits(c.host, 443); got != c.want {
			t.Errorf("%+v permits %s: got %v", c.egress, c.host, got)
		}
	}
}

func TestTheDateHeaderCanBeWrongStaleOrMissing(t *testing.T) {
	date := func(sim *simulator.Server) (time.Time, error) {
		t.Cleanup(sim.Close)
		reply := httptest.NewRecorder()
		sim.ServeHTTP(reply, httptest.NewRequest(http.MethodGet, "/v2/sandboxes", nil))
		return http.ParseTime(reply.Header().Get("Date"))
	}
	sim := simulator.New(simulator.Config{DateOffset: -time.Hour})
	sim.Inject(simulator.Fault{Transit: 2 * time.Hour})
	if at, err := date(sim); err != nil || sim.Now().Sub(at).Round(time.Hour) != 3*time.Hour {
		t.Errorf("got %v and %v at %v, want a date three hours behind", at, err, sim.Now())
	}
	if at, err := date(simulator.New(simulator.Config{NoDate: true})); err == nil {
		t.Errorf("got the date %v, want none", at)
	}
}
