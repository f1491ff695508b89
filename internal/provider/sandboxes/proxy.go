package sandboxes

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
	"github.com/e2b-tf/terraform-provider-e2b/internal/provider/core"
	"github.com/e2b-tf/terraform-provider-e2b/internal/provider/network"
)

func proxyPasswordVersion(ctx context.Context, rules types.Object, diags *diag.Diagnostics) types.Int64 {
	return core.BlockOf[network.ProxyModel](ctx, core.BlockOf[network.Model](ctx, rules, diags).EgressProxy, diags).PasswordVersion
}

// proxyToSend gives the planned proxy its password, which only the configuration has.
// E2B replaces the whole proxy, so it refuses one that would lose what E2B does not return.
func (u *sandboxUpdate) proxyToSend(ctx context.Context) (*e2b.EgressProxy, error) {
	refuse := func(why string) (*e2b.EgressProxy, error) {
		return nil, core.AtAttribute(path.Root("network").AtName("egress_proxy"), errors.New(why))
	}
	proxy := u.rules.Proxy
	if network.SameProxy(proxy, u.configuredProxy) {
		proxy = u.configuredProxy
	} else if proxy.Username != "" {
		return refuse("ignore_changes keeps a proxy other than the configured one, and a change to the egress would clear its password. " +
			"Nothing was changed. Configure that proxy, or ignore all of network")
	}
	sandbox, err := u.api.Sandbox(ctx, u.id)
	if has := sandbox.Network.Proxy; network.SameProxy(has, proxy) && has.UsesTLS() {
		return refuse("the sandbox reaches its proxy over TLS, which egress_proxy cannot set, and a change to the egress would switch it off. " +
			"Nothing was changed. Put network in ignore_changes, or apply with -replace for a sandbox without proxy TLS")
	}
	return proxy, err
}
