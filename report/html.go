package report

import (
	"errors"
	"io"

	"plimsoll.dev/plimsoll/recommenders/advice"
)

func writeHTML(io.Writer, *advice.Result, int, Options) error { return errors.ErrUnsupported }
