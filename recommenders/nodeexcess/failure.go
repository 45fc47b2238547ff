package nodeexcess

import (
	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"plimsoll.dev/plimsoll/usage"
)

// failure is a pod that a rehearsal left pending.
type failure struct {
	class *class
	// rule barred a node that had room. Without one, lacking is what most nodes in reach were short of.
	rule    *counter
	lacking *resource
	// noNode is true when no node in reach was left, and byVolume when there would be one but for a volume.
	noNode, byVolume bool
	// arrival is true for a pod that no drain evicts: one that a peak adds, or that needs a node already.
	// busy is true at a peak, and hour is set if that adds the pod.
	arrival, busy bool
	hour          usage.Hour
	// unlucky is true when a kinder order might give the pod a place, or it had too few to choose from.
	unlucky bool
}

func (s *scheduler) diagnose(c *class) *failure {
	f := &failure{class: c, noNode: !c.reach.nodes.overlaps(s.accepting)}
	f.byVolume = f.noNode && c.untied.nodes.overlaps(s.accepting)
	s.prepare(c)
	short := make([]int, len(c.needs))
	for node := range c.reach.nodes.shared(s.accepting, 0) {
		for i, n := range c.needs {
			if n.amount > n.resource.free[node] {
				short[i]++
			}
		}
		if c.lacking(node) == nil {
			rule := s.broken(c, node)
			if rule == nil {
				return &failure{class: c, unlucky: true}
			}
			f.rule = cmp.Or(f.rule, rule)
		}
	}
	most := 0
	for i, nodes := range short {
		if nodes > most {
			most, f.lacking = nodes, c.needs[i].resource
		}
	}
	return f
}

func (f *failure) refusal() *refusal {
	why, when, who := f.cause(), "", f.class.subject()
	switch {
	case f.arrival && f.busy:
		when, who = "at a load like that of "+hourText(f.hour)+", ", "a further pod of "+f.class.owner
	case f.arrival:
		who += " that needs a new node already"
	case f.busy:
		when = "at the busiest hour, "
	}
	why.message = "Without it, " + when + who + why.message
	if why.object != "" {
		return why
	}
	if f.arrival {
		why.reason, why.object = PendingPods, f.class.owner
	}
	if f.busy {
		why.reason = BusiestHour
	}
	return why
}

// cause has the end of a sentence about the pod.
func (f *failure) cause() *refusal {
	c := f.class
	switch {
	case f.byVolume:
		return refuse(VolumeAffinity, c.owner, " would have no node that can reach the volume of its claim %s.", c.tiedBy)
	case f.noNode:
		return refuse(NoMatchingNode, "", " would have no node that suits its selector, affinity, tolerations and devices.")
	case f.rule != nil:
		owner, whose := cmp.Or(f.rule.owner, c.owner), "its"
		if owner != c.owner {
			whose = owner + "'s"
		}
		return refuse(f.rule.reason, owner, " %s be barred from every node with room by %s %s.", f.verb(), whose, f.rule.rule)
	case f.lacking != nil && strings.HasPrefix(string(f.lacking.name), attachments):
		return refuse(VolumeLimit, "", " %s find no node that can attach more %s.", f.verb(), f.lacking.name)
	case f.lacking == nil:
		return refuse(TightFit, "", " (%s) would have too few nodes to choose from to be sure of one.", c.requests())
	case f.unlucky:
		return refuse(TightFit, "", " (%s) could find no node with enough free %s once the scheduler has spread the other pods.", c.requests(), resourceText(f.lacking.name))
	}
	return refuse(NoRoom, "", " (%s) would find no node with enough free %s.", c.requests(), resourceText(f.lacking.name))
}

func (f *failure) verb() string {
	if f.unlucky {
		return "could"
	}
	return "would"
}

func resourceText(name corev1.ResourceName) string {
	switch name {
	case corev1.ResourceCPU:
		return "CPU"
	case corev1.ResourcePods:
		return "pod slots"
	}
	return string(name)
}

func hourText(hour usage.Hour) string { return hour.Start().Format("2006-01-02 15:04 UTC") }
