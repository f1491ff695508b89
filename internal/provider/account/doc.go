// Package account has the small objects that a team stores at E2B: API keys, secrets, volumes and webhooks.
package account
