package ops

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/internal/codec"
	"github.com/dfgen/dfgen/runtime/internal/handle"
	"github.com/dfgen/dfgen/runtime/internal/wire"
	"github.com/dfgen/dfgen/runtime/keyed"
	"github.com/dfgen/dfgen/runtime/lattice"
)

// How a custom operator's instances are rolled back and saved. Any call of a
// method counts as a write to its instance.

// touch comes before a method is called on an instance.
func (o *Operator[K, S]) touch(instance *Instance[K, S]) {
	if instance != &o.Own && !instance.forgotten {
		o.keyed.soil(o.instances, instance.hash, instance.key)
	}
	if !o.FirstWrite(&instance.mark) || instance == &o.Own && !o.hasOwn() {
		return
	}
	if o.codec == nil {
		o.codec = engine.Must(o.Node, codec.For[S])
	}
	var state S
	check(o.Node, o.codec.Copy(&state, &instance.State))
	asked, forgotten := slices.Clone(instance.asked), instance.forgotten
	o.OnUndo(func() {
		check(o.Node, o.codec.Copy(&instance.State, &state))
		instance.asked, instance.forgotten = asked, forgotten
	})
}

// restore also declares three parts: the instances of keys, the worker's own, and
// those that are forgotten and still await a notification.
func (o *Operator[K, S]) restore() {
	o.codec = engine.Must(o.Node, codec.For[S])
	resolver := o.resolver()
	if o.instances != nil {
		o.restoreKeyed(resolver)
	}
	own := o.Part("own instance", nil, o.codec.Schema())
	o.OnSave(func(to *engine.Saver) {
		if o.started {
			value, err := o.encode(nil, &o.Own)
			check(o.Node, err)
			own.Put(to, lattice.Time{}, nil, value)
		}
	})
	workers, resumed := o.Resumed()
	if resumed && !o.Known() && o.Start != nil {
		o.Fail(errors.New("the checkpoint is from before this operator, whose Start would act at a time that has passed; start with an empty directory"))
	}
	decoder, moved := engine.ValueDecoder(own, o.codec), workers != o.Worker.Run().Workers()
	for _, table := range own.Restored() {
		value := table.Pairs[0].Value
		if asks := value[0] != 0; moved && (asks || o.hasOwn() && !o.codec.Empty()) {
			o.Fail(fmt.Errorf("%s has state that belongs to a worker and not to a key, so it cannot move; run with %d workers, as the checkpoint did", o.Name, workers))
		}
		if !o.started && (moved || o.Inherits(int(table.Worker))) {
			o.Node.Start = nil
			if o.begin(); o.hasOwn() {
				o.decode(&o.Own, value, decoder, resolver)
			}
		}
	}
}

func (o *Operator[K, S]) restoreKeyed(resolver codec.Resolver) {
	o.orphans = map[*Instance[K, S]]bool{}
	part := o.keyed.declare("instances", o.codec.Schema(), func(buf []byte, instance **Instance[K, S]) ([]byte, error) { return o.encode(buf, *instance) })
	decoder := engine.ValueDecoder(part, o.codec)
	o.keyed.restore(func(hash uint64, key K, data []byte, into **Instance[K, S]) error {
		*into = &Instance[K, S]{State: o.build(), hash: hash, key: key}
		o.decode(*into, data, decoder, resolver)
		return nil
	})

	keys := o.keyed.saving.keys
	orphans := o.Part("forgotten instances", keys.Schema(), o.codec.Schema())
	o.OnSave(func(to *engine.Saver) { o.saveOrphans(to, orphans) })
	keyDecoder, decoder := engine.KeyDecoder(orphans, keys), engine.ValueDecoder(orphans, o.codec)
	for _, table := range orphans.Restored() {
		for _, pair := range table.Pairs {
			var entry keyed.Entry[K, struct{}]
			if _, err := keyDecoder.Decode(pair.Key, &entry.Key, nil); err != nil {
				o.Misfit(err)
			}
			if o.Owns(o.Rehash(&entry)) {
				instance := &Instance[K, S]{State: o.build(), hash: entry.Hash, key: entry.Key, forgotten: true}
				o.decode(instance, pair.Value, decoder, resolver)
				o.orphans[instance] = true
			}
		}
	}
}

func (o *Operator[K, S]) saveOrphans(to *engine.Saver, part *engine.Part) {
	part.Drop(to, lattice.Time{})
	serial := uint64(0) // one key may have several
	for instance := range o.orphans {
		if !instance.forgotten || len(instance.asked) == 0 {
			delete(o.orphans, instance)
			continue
		}
		key, err := o.keyed.saving.keys.Append(nil, &instance.key)
		check(o.Node, err)
		value, err := o.encode(nil, instance)
		check(o.Node, err)
		serial++
		part.Put(to, lattice.Time{}, binary.AppendUvarint(key, serial), value)
	}
}

// encode writes the times that an instance has asked for, and then the user's value.
func (o *Operator[K, S]) encode(buf []byte, instance *Instance[K, S]) ([]byte, error) {
	asked := instance.asked
	if o.instances == nil {
		for t := range o.requests.All() {
			asked = append(asked, t)
		}
	}
	buf = binary.AppendUvarint(buf, uint64(len(asked)))
	for _, t := range asked {
		buf = engine.AppendTime(buf, t)
	}
	if instance == &o.Own && !o.hasOwn() {
		return buf, nil
	}
	return o.codec.Append(buf, &instance.State)
}

func (o *Operator[K, S]) decode(instance *Instance[K, S], data []byte, decoder *codec.Decoder[S], resolver codec.Resolver) {
	r := wire.Reader{Rest: data}
	o.current = instance
	for range r.Below(len(data)) {
		if o.Notify == nil {
			o.Misfit(errors.New("it awaits notifications, but has no notify line now"))
		}
		o.NotifyAt(engine.ReadTime(&r))
	}
	if o.current = &o.Own; r.Err == nil {
		_, r.Err = decoder.Decode(r.Rest, &instance.State, resolver)
	}
	if r.Err != nil {
		o.Misfit(r.Err)
	}
}

// resolver takes each saved capability again, once, on the worker that restores its holder.
func (o *Operator[K, S]) resolver() codec.Resolver {
	revived := map[string]unsafe.Pointer{}
	return func(saved []byte) (unsafe.Pointer, error) {
		if known := revived[string(saved)]; known != nil {
			return known, nil
		}
		port, at, dropped, err := handle.ReadHeld(saved)
		if err != nil {
			return nil, err
		}
		revive := o.outputs[port]
		if revive == nil {
			return nil, fmt.Errorf("it holds a capability on %s, which is not an output now", port)
		}
		revived[string(saved)] = revive(at, dropped)
		return revived[string(saved)], nil
	}
}
