package payload

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strconv"
	"strings"

	"github.com/e2b-tf/terraform-provider-e2b/internal/build/layer"
	"github.com/e2b-tf/terraform-provider-e2b/internal/build/recipe"
)

// assemble returns the file system of a scratch stage.
func (l loader) assemble(ctx context.Context, stage *recipe.Recipe) (*node, error) {
	root := newDirectory()
	for _, step := range stage.Steps {
		var err error
		switch action := step.Action; {
		case action != nil && action.Copy != nil:
			err = l.applyCopy(ctx, root, action.Copy)
		case action != nil && action.Workdir != nil:
			err = applyWorkdir(root, action.Workdir)
		default:
			err = errors.New("a stage that starts from scratch can only carry files; start it from an image such as debian:stable-slim")
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", step.Origin, err)
		}
	}
	return root, nil
}

func applyWorkdir(root *node, action *recipe.Workdir) error {
	owner, err := lookUpOwner(root, action.User)
	if err != nil {
		return err
	}
	names, err := root.resolve(segments(action.Path), nil)
	if err != nil {
		return fmt.Errorf("%q %w", action.Path, err)
	}
	_, err = root.makeDirectories(names, owner, directoryMode)
	return err
}

func (l loader) applyCopy(ctx context.Context, root *node, action *recipe.Copy) error {
	owner, err := lookUpOwner(root, action.Owner)
	if err != nil {
		return err
	}
	files, err := l.load(ctx, action.Files)
	if err != nil || !files.isTree && len(files.top.children) == 0 {
		return err
	}
	if action.Owner != "" {
		files.top.chown(owner)
	}
	names, err := root.resolve(segments(action.Destination), nil)
	if err != nil {
		return fmt.Errorf("%q %w", action.Destination, err)
	}
	if !files.isTree && !strings.HasSuffix(action.Destination, "/") && !root.at(names...).isDirectory() {
		// The destination names the file. Of several matches, the last one stays.
		sources := files.top.names()
		last := files.top.children[sources[len(sources)-1]]
		files.top.children = map[string]*node{names[len(names)-1]: last}
		names = names[:len(names)-1]
	}
	chmod, err := layer.ParseChmod(action.DirectoryMode)
	if err != nil {
		return err
	}
	directory, err := root.makeDirectories(names, owner, chmod(directoryMode, true))
	if err != nil {
		return err
	}
	return directory.mergeChildren("/"+path.Join(names...), files.top)
}

func (n *node) chown(owner owner) {
	n.owner = owner
	for _, child := range n.children {
		child.chown(owner)
	}
}

// lookUpOwner reads "user[:group]" as --chown does. A number without a group is the group's ID too.
func lookUpOwner(root *node, text string) (owner, error) {
	user, group, hasGroup := strings.Cut(text, ":")
	uid, gid, err := lookUpID(root, "/etc/passwd", user)
	if err == nil && hasGroup {
		gid, _, err = lookUpID(root, "/etc/group", group)
	}
	return owner{uid, gid}, err
}

// lookUpID returns the third and fourth fields of a name's line in an account file. A number stands for both.
func lookUpID(root *node, file, name string) (id, groupID uint32, err error) {
	if number, err := strconv.ParseUint(name, 10, 32); err == nil {
		return uint32(number), uint32(number), nil
	}
	if name == "" || name == "root" {
		return 0, 0, nil
	}
	if accounts, err := root.follow(file); err == nil && accounts.kind == kindFile {
		for lines := accounts.content.lines(); lines.Scan(); {
			fields := strings.Split(lines.Text(), ":")
			if len(fields) < 4 || fields[0] != name {
				continue
			}
			if number, err := strconv.ParseUint(fields[2], 10, 32); err == nil {
				group, _ := strconv.ParseUint(fields[3], 10, 32) // A group's line has its members here.
				return uint32(number), uint32(group), nil
			}
		}
	}
	return 0, 0, fmt.Errorf("%q is not in the stage's %s; copy that file in first, or give a number", name, file)
}
