package fleet

import (
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
)

func TestAProxyWithAUserOrTLSHasSecrets(t *testing.T) {
	for proxy, want := range map[*e2b.EgressProxy]bool{
		nil: false, {}: false, {TLS: &e2b.ProxyTLS{}}: false, {Username: "u"}: true, {TLS: &e2b.ProxyTLS{Enabled: true}}: true,
	} {
		var v visit
		v.sandbox.Network.Proxy = proxy
		if got := v.describe(); got.ProxyHasSecrets != want || got.Egress.Proxied != (proxy != nil) {
			t.Errorf("%+v is described as %+v", proxy, got)
		}
	}
}
