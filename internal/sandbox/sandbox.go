package sandbox

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"scaup/display"
	"scaup/internal/profile/skill"
	"scaup/internal/session"
)

const maxShownImages = 20

// Sandbox runs scripts with an engine, in one session's work folder.
type Sandbox struct {
	*Engine
	Session *session.Session
	Skills  skill.Set
}

// Run runs a job to its end. An interrupt or a limit kills all its processes. A *ScriptError says that the script is at fault.
func (s *Sandbox) Run(ctx context.Context, job Job) error {
	work, err := s.Session.WorkDir()
	if err != nil {
		return err
	}
	mounts := []mount{{work, WorkPath, true}}
	for _, one := range s.Skills {
		if one.Dir != "" {
			mounts = append(mounts, mount{from: one.Dir, to: path.Join(SkillsPath, one.Name)})
		}
	}
	for i := range mounts {
		if mounts[i].from, err = filepath.Abs(mounts[i].from); err != nil {
			return err
		}
	}
	return s.run(ctx, job, mounts, s.Timeout())
}

// Timeout is how long one run may take.
func (e *Engine) Timeout() time.Duration {
	return time.Duration(e.settings.TimeoutSeconds * float64(time.Second))
}

// Describe names the engine and its limits.
func (e *Engine) Describe() string {
	s, network := e.settings, "no network"
	if s.Network {
		network = "with network"
	}
	return fmt.Sprintf("%s: %s, %g s, %d MiB of memory, %g CPUs, %d processes", e.Name, network, s.TimeoutSeconds, s.MemoryLimit>>20, s.CPULimit, s.MaxProcesses)
}

// Watch calls work, which runs jobs, and then shows the images that they wrote, even if it failed. It returns their objects.
// By then no script is left that could swap a file while it is read.
func (s *Sandbox) Watch(out display.Sink, work func() error) ([]session.Object, error) {
	if s.Warning != "" {
		s.warnOnce.Do(func() { out.Show(display.Warning(s.Warning)) })
	}
	before, _ := s.images() // A fault here recurs below.
	workErr := work()
	after, err := s.images()
	if err != nil {
		out.Show(display.Warning("Images may be missing, since the work folder cannot be read: " + err.Error()))
	}
	known := map[string]session.File{}
	for _, f := range before {
		known[f.Path] = f
	}
	written := slices.DeleteFunc(after, func(f session.File) bool { return known[f.Path].Modified.Equal(f.Modified) })
	slices.SortStableFunc(written, func(a, b session.File) int { return a.Modified.Compare(b.Modified) })
	return s.show(out, written), workErr
}

func (s *Sandbox) images() ([]session.File, error) {
	files, err := s.Session.Files()
	return slices.DeleteFunc(files, func(f session.File) bool {
		return !f.Regular || !slices.Contains([]string{".png", ".jpg", ".jpeg", ".gif", ".webp"}, strings.ToLower(path.Ext(f.Path)))
	}), err
}

func (s *Sandbox) show(out display.Sink, images []session.File) (shown []session.Object) {
	for _, image := range images[:min(len(images), maxShownImages)] {
		var outputs []display.Bundle
		o, err := s.Session.RegisterFile(image.Path, image.Path)
		if err == nil && !o.IsImage() {
			err = fmt.Errorf("%s holds no image", image.Path)
		}
		if err == nil {
			outputs, err = s.Session.ShowObject(o.ID)
		}
		if err != nil {
			out.Show(display.Warning(err.Error()))
			continue
		}
		out.Show(outputs[0])
		shown = append(shown, o)
	}
	if len(images) > maxShownImages {
		out.Show(display.Note(fmt.Sprintf("Showing the first %d of %d images. %%files lists them all.", maxShownImages, len(images))))
	}
	return shown
}
