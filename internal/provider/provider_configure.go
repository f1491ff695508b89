package provider

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"golang.org/x/net/http/httpguts"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
	"github.com/e2b-tf/terraform-provider-e2b/internal/provider/core"
)

// Configure makes no call. While the block has unknown values, as when the same
// apply installs E2B, it hands out no client, and new resources plan without one.
func (p *e2bProvider) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	var model providerModel
	if core.AppendFailed(&resp.Diagnostics, req.Config.Get(ctx, &model)) || !req.Config.Raw.IsFullyKnown() {
		return
	}
	config, diags := model.clientConfig()
	if core.AppendFailed(&resp.Diagnostics, diags) {
		return
	}
	config.UserAgent = fmt.Sprintf("terraform-provider-e2b/%s Terraform/%s", p.version, req.TerraformVersion)

	api, err := e2b.New(config)
	if err != nil {
		resp.Diagnostics.AddAttributeError(path.Root("ca_cert_pem"), "Invalid CA certificate",
			fmt.Sprintf("ca_cert_pem: %v. Pass the certificate's text, not its path: ca_cert_pem = file(\"ca.pem\").", err))
		return
	}
	shared := core.NewConnection(api)
	resp.ResourceData, resp.DataSourceData, resp.EphemeralResourceData = shared, shared, shared
	resp.ActionData, resp.ListResourceData = shared, shared
}

func (m providerModel) clientConfig() (e2b.Config, diag.Diagnostics) {
	var diags diag.Diagnostics
	setting := func(attribute string, value types.String, clean func(string) (string, error), variables ...string) string {
		source, raw := attribute, value.ValueString()
		for _, variable := range variables {
			if strings.TrimSpace(raw) == "" {
				source, raw = "The environment variable "+variable, os.Getenv(variable)
			}
		}
		cleaned, err := clean(raw)
		if err != nil {
			diags.AddAttributeError(path.Root(attribute), "Invalid "+attribute, fmt.Sprintf("%s %v.", source, err))
		}
		return cleaned
	}

	config := e2b.Config{
		Endpoints: e2b.Endpoints{
			APIURL:     setting("api_url", m.APIURL, e2b.CleanURL, m.endpointVariable("E2B_API_URL")...),
			Domain:     setting("domain", m.Domain, e2b.CleanDomain, m.endpointVariable("E2B_DOMAIN")...),
			SandboxURL: setting("sandbox_url", m.SandboxURL, e2b.CleanURL, m.endpointVariable("E2B_SANDBOX_URL")...),
		},
		APIKey:     setting("api_key", m.APIKey, cleanHeaderValue, "E2B_API_KEY"),
		AdminToken: setting("admin_token", m.AdminToken, cleanHeaderValue, "E2B_ADMIN_TOKEN"),
		TeamID:     setting("team_id", m.TeamID, cleanHeaderValue, "E2B_PROJECT_ID", "E2B_TEAM_ID"),
		CACertPEM:  strings.TrimSpace(m.CACertPEM.ValueString()),
		Headers:    cleanHeaders(core.StringMapOf(m.Headers), &diags),
		MaxRetries: int(core.Int64Or(m.MaxRetries, e2b.DefaultMaxRetries)),
	}
	if diags.HasError() {
		return config, diags
	}

	if config.APIKey == "" && config.AdminToken == "" && config.IsCloud() {
		key, teamID := cliLogin()
		config.APIKey, config.TeamID = key, cmp.Or(config.TeamID, teamID)
	}
	if config.APIKey == "" && (config.AdminToken == "" || config.TeamID == "") {
		diags.AddAttributeError(path.Root("api_key"), "Missing E2B API key", missingKeyAdvice(config))
	}
	if config.APIKey != "" && !hasText(m.APIKey) && hasText(m.AdminToken) && hasText(m.TeamID) {
		diags.AddAttributeWarning(path.Root("team_id"), "E2B_API_KEY picks the team",
			"All but API keys and team limits go to the team of the environment's E2B_API_KEY, which may not be team_id. "+
				"Unset it to use admin_token for every call, or set api_key in the provider block.")
	}
	return config, diags
}

func hasText(value types.String) bool { return strings.TrimSpace(value.ValueString()) != "" }

// endpointVariable drops the variable when the block names another installation than the environment does.
func (m providerModel) endpointVariable(name string) []string {
	inBlock, _ := e2b.CleanURL(m.APIURL.ValueString())
	inEnvironment, _ := e2b.CleanURL(os.Getenv("E2B_API_URL"))
	if domain, _ := e2b.CleanDomain(os.Getenv("E2B_DOMAIN")); domain != "" {
		inEnvironment = e2b.Endpoints{APIURL: inEnvironment, Domain: domain}.API()
	}
	if hasText(m.Domain) || inBlock != "" && inEnvironment != "" && inBlock != inEnvironment {
		return nil
	}
	return []string{name}
}

func missingKeyAdvice(config e2b.Config) string {
	advice := fmt.Sprintf("There is no API key for %s. Set api_key in the provider block, or E2B_API_KEY", config.API())
	switch {
	case config.AdminToken != "":
		return advice + ". To use admin_token in its place, set team_id too."
	case config.IsCloud():
		return advice + ", or sign in with `e2b auth login`."
	}
	return advice + ". The E2B CLI's saved key is used for E2B's own cloud only."
}

func cleanHeaderValue(raw string) (string, error) {
	value := strings.TrimSpace(raw)
	if !httpguts.ValidHeaderFieldValue(value) {
		return "", errors.New("holds a line break or a control character")
	}
	return value, nil
}

func cleanHeaders(headers map[string]string, diags *diag.Diagnostics) map[string]string {
	for name, raw := range headers {
		value, err := cleanHeaderValue(raw)
		if !httpguts.ValidHeaderFieldName(name) {
			err = errors.New("is not a header name")
		}
		if err != nil {
			diags.AddAttributeError(path.Root("headers"), "Invalid headers", fmt.Sprintf("%q %v.", name, err))
		}
		headers[name] = value
	}
	return headers
}

// cliLogin reads what `e2b auth login` saved. Like the CLI, it takes anything unreadable for signed out.
func cliLogin() (apiKey, teamID string) {
	home, err := os.UserHomeDir()
	if err != nil {
		return "", ""
	}
	var saved struct {
		ProjectAPIKey string `json:"projectApiKey"`
		ProjectID     string `json:"projectId"`
		// Version 1 of the file.
		TeamAPIKey string `json:"teamApiKey"`
		TeamID     string `json:"teamId"`
	}
	data, err := os.ReadFile(filepath.Join(home, ".e2b", "config.json"))
	if err != nil || json.Unmarshal(data, &saved) != nil {
		return "", ""
	}
	return strings.TrimSpace(cmp.Or(saved.ProjectAPIKey, saved.TeamAPIKey)), cmp.Or(saved.ProjectID, saved.TeamID)
}
