package config

import (
	"fmt"
	"strings"
	"time"

	"github.com/prometheus/common/model"
)

// Duration is spelled as Prometheus spells it: 90s, 36h, 14d, 2w. It is also a flag's value.
type Duration time.Duration

// Day is the unit of most settings.
const Day = Duration(24 * time.Hour)

const spellDuration = "write whole numbers with units, such as 14d, 36h or 1h30m"

// Std is the standard library's type.
func (d Duration) Std() time.Duration { return time.Duration(d) }

func (d Duration) String() string {
	if d > 0 && d%Day == 0 {
		return fmt.Sprintf("%dd", d/Day)
	}
	return model.Duration(d).String()
}

// Type names the value in a flag's help.
func (Duration) Type() string { return "duration" }

// Set parses text.
func (d *Duration) Set(text string) error {
	parsed, err := model.ParseDuration(text)
	if err != nil {
		return fmt.Errorf("%q is not a duration: %s", text, spellDuration)
	}
	*d = Duration(parsed)
	return nil
}

// UnmarshalJSON takes a string, or the number 0.
func (d *Duration) UnmarshalJSON(text []byte) error {
	if !isNull(text) && d.Set(strings.Trim(string(text), `"`)) != nil {
		return wrongType[Duration]()
	}
	return nil
}

// MarshalText spells the duration.
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }
