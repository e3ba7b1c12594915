package ops

import (
	"bytes"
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

// KeepOperator has a custom operator's instances rolled back and saved. Any call of
// a method counts as a write to its instance.
func KeepOperator[K comparable, S any](operator *Operator[K, S]) {
	n := operator.node
	if !n.InStable() && !n.Checkpointed() {
		return
	}
	k := &operatorKeeper[K, S]{o: operator}
	if operator.touch = k.touch; operator.instances != nil {
		k.instances = keepShelf(&operator.keyed, nil)
	}
	if n.InStable() { // a checkpoint saves requests with their instances
		keepShelf(&operator.requests, nil)
	}
	n.OnRestore(k.restore)
}

type operatorKeeper[K comparable, S any] struct {
	o         *Operator[K, S]
	instances *chronicle[K, *Instance[K, S]] // nil without a key
	codec     *codec.Codec[S]
}

func (k *operatorKeeper[K, S]) touch(instance *Instance[K, S]) {
	o := k.o
	if instance != &o.Own && !instance.forgotten {
		k.instances.write(o.instances, instance.hash, instance.key)
	}
	if !o.node.FirstWrite(&instance.mark) || instance == &o.Own && !o.hasOwn() {
		return
	}
	if k.codec == nil {
		k.codec = engine.Must(o.node, codec.For[S])
	}
	var state S
	check(o.node, k.codec.Copy(&state, &instance.State))
	asked, forgotten := slices.Clone(instance.asked), instance.forgotten
	o.node.OnUndo(func() {
		check(o.node, k.codec.Copy(&instance.State, &state))
		instance.asked, instance.forgotten = asked, forgotten
	})
}

// restore also declares three parts: the instances of keys, the worker's own, and
// those that are forgotten and still await a notification.
func (k *operatorKeeper[K, S]) restore() {
	o := k.o
	k.codec = engine.Must(o.node, codec.For[S])
	resolver := k.resolver()
	if o.instances != nil {
		k.restoreKeyed(resolver)
	}
	own := o.node.Part("own instance", nil, k.codec.Schema())
	o.node.OnSave(func(to *engine.Saver) {
		if o.started {
			value, err := k.encode(nil, &o.Own)
			check(o.node, err)
			own.Put(to, lattice.Time{}, nil, value)
		}
	})
	workers, resumed := o.node.Resumed()
	if resumed && !o.node.Known() && o.Start != nil {
		o.node.Fail(errors.New("the checkpoint is from before this operator, whose Start would act at a time that has passed; start with an empty directory"))
	}
	decoder, moved := engine.ValueDecoder(own, k.codec), workers != o.node.Worker.Run().Workers()
	for _, table := range own.Restored() {
		value := table.Pairs[0].Value
		if asks := value[0] != 0; moved && (asks || o.hasOwn() && !k.canMove(value, decoder, resolver)) {
			o.node.Fail(fmt.Errorf("%s has state that belongs to a worker and not to a key, so it cannot move; "+
				"run with %d workers, as the checkpoint did", o.node.Name, workers))
		}
		if !o.started && (moved || o.node.Inherits(int(table.Worker))) {
			o.node.Start = nil
			if o.begin(); o.hasOwn() {
				k.decode(&o.Own, value, decoder, resolver)
			}
		}
	}
}

// canMove reports whether a worker's saved instance, which awaits nothing, is as good as a new one.
func (k *operatorKeeper[K, S]) canMove(value []byte, decoder *codec.Decoder[S], resolver codec.Resolver) bool {
	if k.instances == nil {
		// Even if it is untouched, records may be on their way to just this worker.
		return k.codec.Empty()
	}
	instance := Instance[K, S]{State: k.o.build()}
	built, err := k.codec.Append(nil, &instance.State)
	check(k.o.node, err)
	k.decode(&instance, value, decoder, resolver)
	saved, err := k.codec.Append(nil, &instance.State)
	check(k.o.node, err)
	return bytes.Equal(saved, built)
}

func (k *operatorKeeper[K, S]) restoreKeyed(resolver codec.Resolver) {
	o := k.o
	o.orphans = map[*Instance[K, S]]bool{}
	part := k.instances.declare("instances", k.codec.Schema(), func(buf []byte, instance **Instance[K, S]) ([]byte, error) { return k.encode(buf, *instance) })
	decoder := engine.ValueDecoder(part, k.codec)
	k.instances.restore(func(hash uint64, key K, data []byte, into **Instance[K, S]) error {
		*into = &Instance[K, S]{State: o.build(), hash: hash, key: key}
		k.decode(*into, data, decoder, resolver)
		return nil
	})

	keys := k.instances.saving.keys
	orphans := o.node.Part("forgotten instances", keys.Schema(), k.codec.Schema())
	o.node.OnSave(func(to *engine.Saver) { k.saveOrphans(to, orphans) })
	keyDecoder, decoder := engine.KeyDecoder(orphans, keys), engine.ValueDecoder(orphans, k.codec)
	for _, table := range orphans.Restored() {
		for _, pair := range table.Pairs {
			var entry keyed.Entry[K, struct{}]
			if _, err := keyDecoder.Decode(pair.Key, &entry.Key, nil); err != nil {
				o.node.Misfit(err)
			}
			if ownedBy[K, struct{}](o.node)(&entry) {
				instance := &Instance[K, S]{State: o.build(), hash: entry.Hash, key: entry.Key, forgotten: true}
				k.decode(instance, pair.Value, decoder, resolver)
				o.orphans[instance] = true
			}
		}
	}
}

func (k *operatorKeeper[K, S]) saveOrphans(to *engine.Saver, part *engine.Part) {
	o := k.o
	part.Drop(to, lattice.Time{})
	serial := uint64(0) // one key may have several
	for instance := range o.orphans {
		if !instance.forgotten || len(instance.asked) == 0 {
			delete(o.orphans, instance)
			continue
		}
		key, err := k.instances.saving.keys.Append(nil, &instance.key)
		check(o.node, err)
		value, err := k.encode(nil, instance)
		check(o.node, err)
		serial++
		part.Put(to, lattice.Time{}, binary.AppendUvarint(key, serial), value)
	}
}

// encode writes the times that an instance has asked for, and then the user's value.
func (k *operatorKeeper[K, S]) encode(buf []byte, instance *Instance[K, S]) ([]byte, error) {
	o := k.o
	asked := instance.asked
	if o.instances == nil {
		for t := range o.requests.times.All() {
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
	return k.codec.Append(buf, &instance.State)
}

func (k *operatorKeeper[K, S]) decode(instance *Instance[K, S], data []byte, decoder *codec.Decoder[S], resolver codec.Resolver) {
	o := k.o
	r := wire.Reader{Rest: data}
	o.current = instance
	for range r.Below(len(data)) {
		if o.Notify == nil {
			o.node.Misfit(errors.New("it awaits notifications, but has no notify line now"))
		}
		o.NotifyAt(engine.ReadTime(&r))
	}
	if o.current = &o.Own; r.Err == nil {
		_, r.Err = decoder.Decode(r.Rest, &instance.State, resolver)
	}
	if r.Err != nil {
		o.node.Misfit(r.Err)
	}
}

// resolver takes each saved capability again, once, on the worker that restores its holder.
func (k *operatorKeeper[K, S]) resolver() codec.Resolver {
	o := k.o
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
