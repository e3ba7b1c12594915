package ops

import "github.com/dfgen/dfgen/runtime/lattice"

// auditNotifications lets a simulation check each one. It changes nothing in a real run.
func (o *Operator[K, S]) auditNotifications() {
	if check, notify := o.node.NotificationCheck(), o.Notify; check != nil {
		o.Notify = func(at lattice.Time, instance *Instance[K, S]) {
			check(o.awaited, at)
			notify(at, instance)
		}
	}
}
