package sandboxes

import (
	"context"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
	"github.com/e2b-tf/terraform-provider-e2b/internal/provider/core"
	"github.com/e2b-tf/terraform-provider-e2b/internal/provider/network"
)

const (
	defaultTimeoutSeconds = 300
	pauseOnTimeout        = "pause"
)

type sandboxModel struct {
	Template       types.String   `tfsdk:"template"`
	TimeoutSeconds types.Int64    `tfsdk:"timeout_seconds"`
	OnTimeout      types.String   `tfsdk:"on_timeout"`
	AutoResume     types.Bool     `tfsdk:"auto_resume"`
	DesiredState   types.String   `tfsdk:"desired_state"`
	Metadata       types.Map      `tfsdk:"metadata"`
	Env            types.Map      `tfsdk:"env"`
	SecretEnv      types.Map      `tfsdk:"env_wo"`
	EnvVersion     types.Int64    `tfsdk:"env_wo_version"`
	VolumeMounts   types.Map      `tfsdk:"volume_mounts"`
	Files          types.Map      `tfsdk:"files"`
	SetupCommands  types.List     `tfsdk:"setup_commands"`
	Network        types.Object   `tfsdk:"network"`
	Timeouts       timeouts.Value `tfsdk:"timeouts"`

	Domain             types.String `tfsdk:"domain"`
	EnvdAccessToken    types.String `tfsdk:"envd_access_token"`
	TrafficAccessToken types.String `tfsdk:"traffic_access_token"`
	sandboxFacts
}

// sandboxFacts is what E2B reports of any sandbox, shared by the resource and the data sources.
type sandboxFacts struct {
	ID            types.String  `tfsdk:"id"`
	TemplateID    types.String  `tfsdk:"template_id"`
	CPUCount      types.Int64   `tfsdk:"cpu_count"`
	MemoryMB      types.Int64   `tfsdk:"memory_mb"`
	DiskSizeMB    types.Int64   `tfsdk:"disk_size_mb"`
	HourlyCostUSD types.Float64 `tfsdk:"hourly_cost_usd"`
	sandboxRun
}

// sandboxRun is the part that changes by itself.
type sandboxRun struct {
	State     types.String `tfsdk:"state"`
	StartedAt types.String `tfsdk:"started_at"`
	EndAt     types.String `tfsdk:"end_at"`
}

func factsOf(sandbox e2b.ListedSandbox) sandboxFacts {
	return sandboxFacts{
		ID: types.StringValue(sandbox.ID), TemplateID: types.StringValue(sandbox.TemplateID),
		CPUCount: types.Int64Value(sandbox.CPUCount), MemoryMB: types.Int64Value(sandbox.MemoryMB), DiskSizeMB: types.Int64Value(sandbox.DiskSizeMB),
		HourlyCostUSD: types.Float64Value(e2b.HourlyCostUSD(sandbox.CPUCount, sandbox.MemoryMB)),
		sandboxRun:    sandboxRun{types.StringValue(string(sandbox.State)), core.Timestamp(sandbox.StartedAt), core.Timestamp(sandbox.EndAt)},
	}
}

// spec describes the sandbox to start. config has the write-only values that the plan lacks.
func (m sandboxModel) spec(config sandboxModel, rules network.Rules) e2b.NewSandbox {
	spec := e2b.NewSandbox{
		Template: m.Template.ValueString(), TimeoutSeconds: m.TimeoutSeconds.ValueInt64(),
		AutoPause: m.OnTimeout.ValueString() == pauseOnTimeout, AutoResume: e2b.AutoResume{Enabled: m.AutoResume.ValueBool()},
		Metadata: core.StringMapOf(m.Metadata), Env: config.environment(),
	}
	mounts := core.StringMapOf(m.VolumeMounts)
	for _, at := range slices.Sorted(maps.Keys(mounts)) {
		spec.VolumeMounts = append(spec.VolumeMounts, e2b.VolumeMount{Name: mounts[at], Path: at})
	}
	rules.AddToCreate(&spec)
	return spec
}

// environment is complete only in the configuration, which has the write-only values.
func (m sandboxModel) environment() map[string]string {
	env := map[string]string{}
	maps.Copy(env, core.StringMapOf(m.Env))
	maps.Copy(env, core.StringMapOf(m.SecretEnv))
	return env
}

// observe records what E2B reports, except the network.
func (m *sandboxModel) observe(sandbox e2b.Sandbox, endpoints e2b.Endpoints) {
	m.sandboxFacts = factsOf(sandbox.ListedSandbox)
	m.EnvdAccessToken = core.StringOrNull(sandbox.EnvdAccessToken)
	// A paused sandbox does not report its domain.
	if sandbox.Domain != "" || !core.IsKnown(m.Domain) {
		m.Domain = core.StringOrNull(endpoints.SandboxDomain(sandbox.Domain))
	}
}

// adopt fills in the arguments of an imported sandbox, as far as E2B returns them.
func (m *sandboxModel) adopt(ctx context.Context, sandbox e2b.Sandbox, diags *diag.Diagnostics) {
	m.Template = types.StringValue(sandbox.TemplateID)
	m.TimeoutSeconds = types.Int64Value(defaultTimeoutSeconds)
	m.OnTimeout, m.AutoResume = types.StringValue(sandbox.Lifecycle.OnTimeout), types.BoolValue(sandbox.Lifecycle.AutoResume)
	m.Metadata = core.StringMapOrNull(sandbox.UserMetadata())
	m.VolumeMounts = core.StringMapOrNull(mountsByPath(sandbox.VolumeMounts))
	m.Network = network.Observe(ctx, m.Network, network.RulesOfSandbox(sandbox), true, diags)
}

func mountsByPath(mounts []e2b.VolumeMount) map[string]string {
	byPath := map[string]string{}
	for _, mount := range mounts {
		byPath[mount.Path] = mount.Name
	}
	return byPath
}

func (m sandboxModel) wants(state e2b.SandboxState) bool {
	return m.DesiredState.ValueString() == string(state)
}
