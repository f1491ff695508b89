package network

import (
	"errors"
	"net"
	"net/netip"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
	"github.com/e2b-tf/terraform-provider-e2b/internal/policy"
	"github.com/e2b-tf/terraform-provider-e2b/internal/provider/core"
)

var (
	allowEntry = core.StringCheck{Subject: "allow_out entry", Check: policy.CheckAllowEntry}
	denyEntry  = core.StringCheck{Subject: "deny_out entry", Check: policy.CheckDenyEntry}
	ruleDomain = core.StringCheck{Subject: "request_headers domain", Check: policy.CheckRuleDomain}

	dnsServer = core.StringCheck{Subject: "DNS server", Check: func(text string) error {
		if address, err := netip.ParseAddr(text); err != nil || !address.Is4() {
			return errors.New(`it must be an IPv4 address, such as "1.1.1.1"`)
		}
		return nil
	}}
	proxyAddress = core.StringCheck{Subject: "proxy address", Check: func(text string) error {
		if host, port, err := net.SplitHostPort(text); err != nil || host == "" || strings.Trim(port, "0123456789") != "" || port == "" {
			return errors.New(`it must be host:port without a scheme, such as "proxy.example.com:1080"`)
		}
		return nil
	}}
)

var headersType = types.MapType{ElemType: types.StringType}

func Block() schema.SingleNestedBlock {
	return schema.SingleNestedBlock{
		MarkdownDescription: "What the sandbox may reach, and who may reach it. Without it, all of the internet is open.",
		Attributes: map[string]schema.Attribute{
			"allow_out": schema.SetAttribute{
				Optional: true, ElementType: types.StringType, Validators: allowEntry.ForSetElements(),
				MarkdownDescription: "Domains (ports 80 and 443), `*.domain` wildcards (which leave out the apex), IPv4 addresses and CIDRs. " +
					"Everything else is denied, also when the set is empty. Default: no allowlist." + core.ChangeInPlace,
			},
			"deny_out": schema.SetAttribute{
				Optional: true, ElementType: types.StringType, Validators: denyEntry.ForSetElements(),
				MarkdownDescription: "IPv4 addresses and CIDRs to deny. An `allow_out` entry beats them. Default: none." + core.ChangeInPlace,
			},
			"allow_unlisted": schema.BoolAttribute{
				Optional:            true,
				MarkdownDescription: "Makes `allow_out` a list of exceptions to `deny_out`, leaving all else open. Default: `false`." + core.ChangeInPlace,
			},
			"allow_internet_access": schema.BoolAttribute{
				Optional:            true,
				MarkdownDescription: "`false` denies everything but `allow_out`. `true` opens nothing by itself. Default: `true`." + core.ChangeInPlace,
			},
			"dns_servers": schema.SetAttribute{
				Optional: true, ElementType: types.StringType, Validators: append(dnsServer.ForSetElements(), setvalidator.SizeAtMost(10)),
				MarkdownDescription: "IPv4 addresses that E2B opens when `allow_out` has a domain; empty for none. " +
					"The sandbox's `/etc/resolv.conf` still names 8.8.8.8, so change that too. E2B's cloud only. Default: 8.8.8.8." + core.ChangeInPlace,
			},
			"request_headers": schema.MapAttribute{
				Optional: true, Sensitive: true, ElementType: headersType, Validators: ruleDomain.ForMapKeys(),
				MarkdownDescription: "Headers that E2B sets on outbound HTTPS requests, by domain. They grant no access." +
					core.HeadersAreStored + " Default: none." + core.ChangeInPlace,
			},

			"allow_public_traffic": schema.BoolAttribute{
				Optional:            true,
				MarkdownDescription: "`false` makes the sandbox's URLs need `traffic_access_token`. Default: the team's, normally `true`." + core.ChangeReplaces,
			},
			"mask_request_host": schema.StringAttribute{
				Optional:            true,
				MarkdownDescription: "`Host` header that inbound requests get. `$${PORT}` stands for the port. Default: unchanged." + core.ChangeReplaces,
			},
			"https_ports": schema.SetAttribute{
				Optional: true, ElementType: types.Int64Type,
				Validators: []validator.Set{
					setvalidator.NoNullValues(), setvalidator.SizeAtMost(128),
					setvalidator.ValueInt64sAre(int64validator.Between(1, 65535), int64validator.NoneOf(e2b.EnvdPort)),
				},
				MarkdownDescription: "Ports that speak TLS inside the sandbox. E2B's cloud only. Default: none." + core.ChangeReplaces,
			},
		},
		Blocks: map[string]schema.Block{"egress_proxy": ProxyBlock()},
	}
}

func ProxyBlock() schema.SingleNestedBlock {
	sibling := path.MatchRelative().AtParent().AtName
	return schema.SingleNestedBlock{
		MarkdownDescription: "A SOCKS5 proxy for the TCP traffic that the rules let out.",
		Attributes: map[string]schema.Attribute{
			"address": schema.StringAttribute{
				Optional: true, Validators: proxyAddress.ForSecretString(),
				MarkdownDescription: "`host:port` with a public address. The block needs it; there is no default." + core.ChangeInPlace,
			},
			"username": schema.StringAttribute{Optional: true, MarkdownDescription: "User name for the proxy. Default: none." + core.ChangeInPlace},
			"password_wo": schema.StringAttribute{
				Optional: true, WriteOnly: true, Sensitive: true,
				Validators:          []validator.String{stringvalidator.AlsoRequires(sibling("username"), sibling("password_wo_version"))},
				MarkdownDescription: "Password for the proxy, never stored. Default: none. A change is sent when `password_wo_version` or the egress changes.",
			},
			"password_wo_version": schema.Int64Attribute{
				Optional: true, Validators: []validator.Int64{int64validator.AlsoRequires(sibling("password_wo"))},
				MarkdownDescription: "Any number, needed with `password_wo`. Default: none." + core.ChangeInPlace,
			},
		},
	}
}
