package payload

import (
	"archive/tar"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
)

const (
	kindDirectory = tar.TypeDir
	kindFile      = tar.TypeReg
	kindSymlink   = tar.TypeSymlink

	// These are Linux's limits.
	maxLinkHops   = 40
	maxPathLength = 4096

	directoryMode = 0o755
	// defaultTime is the start of 2000. It is after 1980 because zip refuses earlier times.
	defaultTime = 946684800
)

var (
	errNotFound = errors.New("does not exist")
	errLinkLoop = errors.New("is a loop of symbolic links")
)

// node is a file, directory, link, pipe or device.
type node struct {
	children map[string]*node
	// content is shared by the hard links of a file.
	content  *content
	link     string
	modified int64
	owner    owner
	mode     uint32
	// layer counts from 1, and is the last archive that wrote the node or something below it.
	layer int32
	// kind is a type flag of tar.
	kind byte
}

type owner struct{ uid, gid uint32 }

func newDirectory() *node {
	return &node{kind: kindDirectory, mode: directoryMode, modified: defaultTime, children: map[string]*node{}}
}

func (n *node) isDirectory() bool { return n != nil && n.kind == kindDirectory }

// names returns the names in a directory, in order.
func (n *node) names() []string { return slices.Sorted(maps.Keys(n.children)) }

// takeMetadata gives n the owner, mode and time of other.
func (n *node) takeMetadata(other *node) {
	n.owner, n.mode, n.modified = other.owner, other.mode, other.modified
}

// segments splits a path into its names. A ".." at the root stays at the root.
func segments(name string) []string {
	return strings.FieldsFunc(path.Clean("/"+name), func(r rune) bool { return r == '/' })
}

// resolve follows the links in a path as if n were the root directory, and returns the names of a path
// that has none. The path need not exist. onLink, if not nil, may refuse a link.
func (n *node) resolve(names []string, onLink func(*node) error) ([]string, error) {
	var (
		resolved []string
		nodes    = []*node{n}
		hops     int
	)
	for len(names) > 0 {
		name := names[0]
		names = names[1:]
		switch name {
		case "", ".":
			continue
		case "..":
			depth := max(len(resolved)-1, 0)
			resolved, nodes = resolved[:depth], nodes[:depth+1]
			continue
		}
		next := nodes[len(resolved)].at(name)
		if next == nil || next.kind != kindSymlink {
			resolved, nodes = append(resolved, name), append(nodes, next)
			continue
		}
		if hops++; hops > maxLinkHops {
			return nil, errLinkLoop
		}
		if onLink != nil {
			if err := onLink(next); err != nil {
				return nil, err
			}
		}
		if path.IsAbs(next.link) {
			resolved, nodes = resolved[:0], nodes[:1]
		}
		names = append(strings.Split(next.link, "/"), names...)
	}
	return resolved, nil
}

// at returns the node at a path below n, or nil. It follows no link.
func (n *node) at(names ...string) *node {
	for _, name := range names {
		if n == nil {
			return nil
		}
		n = n.children[name]
	}
	return n
}

// follow returns the node that a path leads to.
func (n *node) follow(name string) (*node, error) {
	names, err := n.resolve(segments(name), nil)
	if err != nil {
		return nil, fmt.Errorf("%q %w", name, err)
	}
	if found := n.at(names...); found != nil {
		return found, nil
	}
	return nil, fmt.Errorf("%q %w", name, errNotFound)
}

// makeDirectories returns the directory at a resolved path, and makes its missing parts with an owner and a mode.
func (n *node) makeDirectories(names []string, owner owner, mode uint32) (*node, error) {
	directory := n
	for i, name := range names {
		if directory.children[name] == nil {
			made := newDirectory()
			made.owner, made.mode, directory.children[name] = owner, mode, made
		}
		if directory = directory.children[name]; !directory.isDirectory() {
			return nil, fmt.Errorf("%q is not a directory", "/"+path.Join(names[:i+1]...))
		}
	}
	return directory, nil
}

// merge moves child into the directory n, as COPY does. parent is the path of n, for errors.
func (n *node) merge(parent, name string, child *node) error {
	existing := n.children[name]
	switch {
	case existing != nil && existing.isDirectory() != child.isDirectory():
		return fmt.Errorf("%q would be both a directory and a file or link; copy the two to different places", path.Join(parent, name))
	case existing.isDirectory():
		existing.takeMetadata(child)
		return existing.mergeChildren(path.Join(parent, name), child)
	}
	n.children[name] = child
	return nil
}

func (n *node) mergeChildren(name string, from *node) error {
	for _, childName := range from.names() {
		if err := n.merge(name, childName, from.children[childName]); err != nil {
			return err
		}
	}
	return nil
}
