package history

import (
	"io"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
)

// progress is a bar that leaves no trace. A nil one draws nothing.
type progress struct {
	display *mpb.Progress
	bar     *mpb.Bar
}

func startProgress(terminal io.Writer, workloads int) *progress {
	if terminal == nil || workloads == 0 {
		return nil
	}
	display := mpb.New(mpb.WithOutput(terminal), mpb.WithWidth(40), mpb.WithAutoRefresh())
	return &progress{display: display, bar: display.AddBar(int64(workloads), mpb.BarRemoveOnComplete(),
		mpb.PrependDecorators(decor.Name("Reading history ")),
		mpb.AppendDecorators(decor.CountersNoUnit("%d of %d workloads, "), decor.Elapsed(decor.ET_STYLE_GO)))}
}

func (p *progress) advance() {
	if p != nil {
		p.bar.Increment()
	}
}

func (p *progress) stop() {
	if p != nil {
		p.bar.Abort(true)
		p.display.Wait()
	}
}
