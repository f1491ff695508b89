package container

import (
	"os"
	"slices"
	"strconv"
	"strings"
)

// Account is a user of a container.
type Account struct {
	Name, Home string
	UID, GID   uint32
	Groups     []uint32
}

// Columns of /etc/passwd and /etc/group.
const (
	nameColumn    = 0
	idColumn      = 2
	groupColumn   = 3 // of a user
	membersColumn = 3 // of a group
	homeColumn    = 5
)

// accounts holds the rows of the account files. os/user would ask the host's C library.
type accounts struct{ users, groups [][]string }

// readAccounts reads the files below the calling thread's root.
func readAccounts() accounts {
	return accounts{users: readTable("/etc/passwd", homeColumn), groups: readTable("/etc/group", membersColumn)}
}

func readTable(name string, lastColumn int) (rows [][]string) {
	content, _ := os.ReadFile(name) // Without the file there are no accounts.
	for line := range strings.Lines(string(content)) {
		if row := strings.Split(strings.TrimSpace(line), ":"); len(row) > lastColumn {
			rows = append(rows, row)
		}
	}
	return rows
}

func (a accounts) find(name string) (Account, bool) {
	i := slices.IndexFunc(a.users, func(row []string) bool { return row[nameColumn] == name })
	if i < 0 {
		return Account{}, false
	}
	row := a.users[i]
	uid, validUID := parseID(row[idColumn])
	gid, validGID := parseID(row[groupColumn])
	account := Account{Name: name, Home: row[homeColumn], UID: uid, GID: gid, Groups: []uint32{gid}}
	for _, group := range a.groups {
		if id, ok := parseID(group[idColumn]); ok && id != gid && slices.Contains(strings.Split(group[membersColumn], ","), name) {
			account.Groups = append(account.Groups, id)
		}
	}
	return account, validUID && validGID
}

func parseID(text string) (uint32, bool) {
	id, err := strconv.ParseUint(text, 10, 32)
	return uint32(id), err == nil
}

func nameOf(rows [][]string, id uint32) string {
	number := strconv.FormatUint(uint64(id), 10)
	if i := slices.IndexFunc(rows, func(row []string) bool { return row[idColumn] == number }); i >= 0 {
		return rows[i][nameColumn]
	}
	return number
}
