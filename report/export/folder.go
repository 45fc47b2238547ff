package export

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"plimsoll.dev/plimsoll/report/words"
)

// Each file's first line is a seal over its path and the rest of it. Only a file whose seal holds is ever replaced
// or removed, so one that a person wrote, edited or copied is safe.
const sealText = "Written by plimsoll export, seal "

func sealed(f File) []byte {
	hash := sha256.Sum256(append([]byte(f.Path+"\n"), f.Content...))
	format := "# %s%x\n%s"
	if f.Path == summaryFile {
		format = "<!-- %s%x -->\n%s"
	}
	return fmt.Appendf(nil, format, sealText, hash[:6], f.Content)
}

// Changes is what Write did to files of an earlier export.
type Changes struct {
	// Superseded counts the patches that it removed, or replaced with different ones.
	Superseded int
	// Edited lists the files that it left because someone has changed them.
	Edited []string
}

// Write makes dir hold this export and nothing of an earlier one. It writes every file aside before it moves any
// into place, and changes nothing when someone else's file is in the way.
func (e *Export) Write(dir string) (changes Changes, err error) {
	earlier, edited, err := earlierFiles(dir)
	if err != nil {
		return changes, fmt.Errorf("%w: give --dir a folder that you can read and write", err)
	}
	var fresh []File
	for _, f := range e.Files {
		f.Content = sealed(f)
		if err := checkFree(dir, f.Path, earlier); err != nil {
			return changes, err
		}
		if bytes.Equal(earlier[f.Path], f.Content) {
			delete(earlier, f.Path)
		} else {
			fresh = append(fresh, f)
		}
	}
	if err := place(dir, fresh); err != nil {
		return changes, fmt.Errorf("%w: give --dir a folder that you can write to", err)
	}
	changes.Edited = edited
	for name := range earlier {
		if path.Dir(name) == "." && name != kustomizationFile && name != summaryFile {
			changes.Superseded++
		}
		if !slices.ContainsFunc(fresh, func(f File) bool { return f.Path == name }) {
			if err := os.Remove(filepath.Join(dir, name)); err != nil {
				return changes, fmt.Errorf("%w: it is from an earlier export, so remove it yourself", err)
			}
			if folder := path.Dir(name); folder != "." {
				_ = os.Remove(filepath.Join(dir, folder)) // it goes with its last file
			}
		}
	}
	return changes, nil
}

// earlierFiles reads the files whose seal holds, and lists those whose seal is broken. It follows no link.
func earlierFiles(dir string) (ours map[string][]byte, edited []string, err error) {
	ours = map[string][]byte{}
	for _, folder := range []string{"", helmFolder, reverseFolder} {
		if folder != "" && !isFolder(filepath.Join(dir, folder)) {
			continue
		}
		entries, err := os.ReadDir(filepath.Join(dir, folder))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, nil, err
		}
		for _, entry := range entries {
			name := path.Join(folder, entry.Name())
			if !entry.Type().IsRegular() || (path.Ext(name) != ".yaml" && name != summaryFile) {
				continue
			}
			content, err := os.ReadFile(filepath.Join(dir, name))
			if err != nil {
				return nil, nil, err
			}
			content = bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n")) // as Git may check it out
			seal, rest, _ := bytes.Cut(content, []byte("\n"))
			if bytes.Equal(content, sealed(File{Path: name, Content: rest})) {
				ours[name] = content
			} else if bytes.Contains(seal, []byte(sealText)) {
				edited = append(edited, name)
			}
		}
	}
	return ours, edited, nil
}

func isFolder(name string) bool {
	info, err := os.Lstat(name)
	return err == nil && info.IsDir()
}

// checkFree refuses a path that something else takes, or whose folder is not one.
func checkFree(dir, name string, ours map[string][]byte) error {
	taken := []string{name}
	if folder := path.Dir(name); folder != "." && !isFolder(filepath.Join(dir, folder)) {
		taken = []string{folder}
	} else if path.Base(name) == kustomizationFile {
		// Kustomize refuses a folder that has two of its three spellings.
		taken = append(taken, path.Join(folder, "kustomization.yml"), path.Join(folder, "Kustomization"))
	}
	for _, name := range taken {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil && ours[name] == nil {
			return fmt.Errorf("%s is in the way, and is not as an export left it: move it, or give --dir a folder of its own",
				words.Plain(filepath.Join(dir, name)))
		}
	}
	return nil
}

func place(dir string, files []File) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	// Each file waits beside its place, so that a folder that can't be written to shows before anything has moved.
	var waiting []string
	defer func() {
		for _, name := range waiting {
			_ = os.Remove(name)
		}
	}()
	for _, f := range files {
		folder := filepath.Join(dir, path.Dir(f.Path))
		if err := os.MkdirAll(folder, 0o755); err != nil {
			return err
		}
		aside, err := os.CreateTemp(folder, ".plimsoll-*.tmp")
		if err != nil {
			return err
		}
		waiting = append(waiting, aside.Name())
		_, err = aside.Write(f.Content)
		if err := errors.Join(err, aside.Chmod(0o644), aside.Close()); err != nil {
			return err
		}
	}
	for i, f := range files {
		if err := os.Rename(waiting[i], filepath.Join(dir, f.Path)); err != nil {
			return err
		}
	}
	return nil
}

// BaseFrom checks that base is a kustomization which an export in dir can build on, and gives the path to it from there.
func BaseFrom(dir, base string) (string, error) {
	if !slices.ContainsFunc([]string{kustomizationFile, "kustomization.yml", "Kustomization"}, func(name string) bool {
		_, err := os.Stat(filepath.Join(base, name))
		return err == nil
	}) {
		return "", fmt.Errorf("--base %s has no kustomization.yaml: give the folder that you build today", words.Plain(base))
	}
	from, err := resolved(dir)
	if err != nil {
		return "", err
	}
	to, err := resolved(base)
	if err != nil {
		return "", err
	}
	relative, err := filepath.Rel(from, to)
	if err != nil {
		return "", fmt.Errorf("%w: put --dir beside --base", err)
	}
	if relative = filepath.ToSlash(relative); relative == "." || strings.HasSuffix("/"+relative, "/..") {
		return "", errors.New("kustomize cannot build a folder that lies inside its own base: put --dir beside --base")
	}
	return relative, nil
}

// resolved is an absolute path without links, as kustomize sees it. Its end need not exist yet.
func resolved(name string) (string, error) {
	name, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	real, err := filepath.EvalSymlinks(name)
	if errors.Is(err, fs.ErrNotExist) && filepath.Dir(name) != name {
		parent, err := resolved(filepath.Dir(name))
		return filepath.Join(parent, filepath.Base(name)), err
	}
	return real, err
}
