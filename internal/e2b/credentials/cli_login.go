package credentials

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
)

// readCLILogin reads what `e2b auth login` saved. Like the CLI, it treats an unreadable file as being signed out.
func readCLILogin() (apiKey, teamID string) {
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
