// Package sandbox takes E2B sandboxes through their life: it starts, updates, pauses, resumes and
// snapshots them, and keeps them alive while they are in use. Each of these takes several calls to
// E2B. Package e2b makes the single calls, and this package knows their order and how to recover
// when one fails. It knows nothing of Terraform.
//
// A "save" is a pause or a snapshot, and a "run" is the time from a start or a resume to the next
// pause. When a save fails, E2B drops the running sandbox. The sandbox is then either gone or "set
// back": paused in its previous save, without what has happened since. LostError reports both.
package sandbox
