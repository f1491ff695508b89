package builds_test

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// accountDatabase matches the files that useradd and its kin keep, and their backups.
var accountDatabase = regexp.MustCompile(`^/etc/((passwd|group|shadow|gshadow|subuid|subgid)-?|\.pwd\.lock)$|^/var/log/(lastlog|faillog)$`)

// writtenByFinalize lists the files and folders that E2B's last phase writes anew in each build.
var writtenByFinalize = []string{"/.e2b", "/usr/local/share/e2b", "/var/log/dpkg.log"}

// exportsFile is the one file of the provider's that stays in a template, and only under export_env.
const exportsFile = "/etc/profile.d/zzz-e2b-template-env.sh"

func isUnder(name string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return name == folder || strings.HasPrefix(name, folder+"/") })
}

// comparison holds a template's files beside what Docker built.
type comparison struct {
	c             buildCase
	mode          string
	before, after tree
	users, groups accounts
}

func (r *rig) checkFiles(c buildCase, mode string, box sandbox) tree {
	r.t.Helper()
	want := map[string]file{}
	maps.Copy(want, c.Docker.Files)
	maps.Copy(want, c.Docker.Started)

	before := r.baseline(strings.TrimPrefix(c.Docker.FromImage, "REGISTRY/"))
	after := box.readTree(func(name string, m metadata) bool {
		_, isWanted := want[name]
		return isWanted || (m != before[name].metadata || before[name].hasContent) && !isUnder(name, c.Docker.Unlisted...)
	})
	compare := comparison{c, mode, before, after, after.accounts("/etc/passwd"), after.accounts("/etc/group")}

	for _, name := range slices.Sorted(maps.Keys(want)) {
		if difference := compare.differenceFromDocker(name, want[name]); difference != "" {
			r.t.Errorf("%q: %s", name, difference)
		}
	}
	for _, name := range c.Docker.Absent {
		if _, exists := after[name]; exists {
			r.t.Errorf("%q exists, but not in Docker", name)
		}
	}
	everywhere := maps.Clone(before)
	maps.Copy(everywhere, after)
	for _, name := range slices.Sorted(maps.Keys(everywhere)) {
		if _, isWanted := want[name]; isWanted || compare.mayChange(name) {
			continue
		}
		if change := compare.change(name); change != "" {
			r.t.Errorf("%q was %s, but not in Docker", name, change)
		}
	}
	return after
}

func (c comparison) differenceFromDocker(name string, want file) string {
	got, exists := c.after[name]
	switch {
	case isUnder(name, "/tmp", "/run"): // Finalize empties them.
		return ""
	case !exists:
		return "is missing"
	case got.is(typeDir) != want.Dir || got.is(typeSymlink) != (want.Symlink != ""):
		return fmt.Sprintf("has type %06o, want %+v", got.mode&typeBits, want)
	case got.content != want.content()+want.Symlink && !c.hasSameAddition(name, want.content()):
		return fmt.Sprintf("holds %q, want %q", got.content, want.content()+want.Symlink)
	case want.Symlink != "":
		return ""
	}

	// Finalize opens these to everyone.
	if mode := fmt.Sprintf("%04o", got.mode&^typeBits); mode != want.Mode && !isUnder(name, "/usr/local", "/code") {
		return fmt.Sprintf("has mode %s, want %s", mode, want.Mode)
	}
	wantUser, wantGroup, _ := strings.Cut(want.Owner, ":")
	wantUID, wantGID, _ := strings.Cut(want.IDs, ":")
	if !c.ownerMatches(c.users, got.uid, wantUser, wantUID) || !c.ownerMatches(c.groups, got.gid, wantGroup, wantGID) {
		return fmt.Sprintf("belongs to %d:%d, want %s, which is %s in Docker", got.uid, got.gid, want.Owner, want.IDs)
	}
	return ""
}

// hasSameAddition compares a file to which E2B adds lines before the first step, such as root's .bashrc.
// The steps must have added after those lines what they added to the image's text in Docker.
func (c comparison) hasSameAddition(name, want string) bool {
	provisioned := c.before[name].content
	added, keepsProvisioned := strings.CutPrefix(c.after[name].content, provisioned)
	inImage, endsAlike := strings.CutSuffix(want, added)
	return keepsProvisioned && endsAlike && added != "" && inImage != "" && strings.HasPrefix(provisioned, inImage)
}

// ownerMatches compares a user or a group. Docker mode must match by name and by number. The default mode matches by one
// of them, since E2B's account takes ID 1000.
func (c comparison) ownerMatches(known accounts, got int, wantName, wantID string) bool {
	sameName, sameID := strconv.Itoa(got) == known.id(wantName), strconv.Itoa(got) == wantID
	// E2B's own packages take some of the IDs from which useradd -r chooses.
	isSystemID := got >= 100 && got < 1000
	switch {
	case c.mode == dockerMode:
		return sameName && (sameID || isSystemID)
	case c.c.Compare == "ids":
		return sameID
	default:
		return sameName
	}
}

// mayChange reports whether a path that the case does not list is left out of the comparison.
func (c comparison) mayChange(name string) bool {
	if c.mode == dockerMode && name == exportsFile || c.mode == e2bMode && isUnder(name, c.c.MayRemain...) {
		return true
	}
	return accountDatabase.MatchString(name) || isUnder(name, writtenByFinalize...) ||
		isUnder(name, c.c.Docker.Unlisted...) || c.isFromSkeleton(name)
}

// isFromSkeleton reports whether useradd copied the file into a home. The cases do not list those.
func (c comparison) isFromSkeleton(name string) bool {
	original, exists := c.after["/etc/skel/"+path.Base(name)]
	return exists && path.Dir(path.Dir(name)) == "/home" && c.after[name].hasContent && c.after[name].content == original.content
}

// change says how a path differs from the baseline, or returns "".
func (c comparison) change(name string) string {
	old, existed := c.before[name]
	got, exists := c.after[name]
	// Finalize gives this folder to the account "user", whichever ID that has by then.
	if isUnder(name, "/home/user") {
		old.uid, _ = strconv.Atoi(c.users.id("user"))
		old.gid, _ = strconv.Atoi(c.groups.id("user"))
	}
	// Finalize may have to make it, and then a profile's umask applies.
	if name == "/home/user" {
		old.mode = got.mode
	}
	switch {
	case !existed:
		return "added"
	case !exists:
		return "removed"
	case got.mode != old.mode || got.uid != old.uid || got.gid != old.gid:
		return fmt.Sprintf("changed from %o %d:%d to %o %d:%d", old.mode, old.uid, old.gid, got.mode, got.uid, got.gid)
	case old.hasContent && got.content != old.content:
		return fmt.Sprintf("changed from %.500q to %.500q", old.content, got.content)
	case !old.hasContent && !got.is(typeDir) && got.metadata != old.metadata:
		return "written to"
	}
	return ""
}
