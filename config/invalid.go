package config

import "errors"

// invalidError marks a fault in the settings or the command line, which trying again cannot mend.
type invalidError struct{ error }

func (e invalidError) Unwrap() error { return e.error }

// Invalid marks err as a fault in the settings or the command line. It leaves nil alone.
func Invalid(err error) error {
	if err == nil {
		return nil
	}
	return invalidError{err}
}

// IsInvalid reports whether Invalid marked err.
func IsInvalid(err error) bool {
	_, marked := errors.AsType[invalidError](err)
	return marked
}
