package cxx

import (
	"cmp"
	"errors"
	"fmt"

	"corestack/internal/symbolize/types"
	"corestack/internal/symbolize/values"
)

// A list, a tree and a hash table link their nodes by pointers to a base class, which knows nothing of the elements.

// nodes gathers the elements of one such container.
type nodes struct {
	values.List
	owner         values.Value
	node, element *types.Type
	limit         uint64
	seen          map[uint64]bool
}

// newNodes is given the member that counts them, and the template of their type.
func newNodes(owner, count values.Value, template string, limit uint64) (*nodes, error) {
	length, err := count.Uint()
	if err != nil {
		return nil, err
	}
	n := &nodes{List: values.List{Length: length}, owner: owner, limit: limit, seen: map[uint64]bool{}}
	n.node = allocatedType(owner.Type, template)
	var arguments []*types.Type
	if n.node != nil {
		arguments = n.node.Arguments()
	}
	if len(arguments) > 0 {
		n.element = arguments[0]
	} else if length > 0 {
		return nil, errors.New("the debug information does not describe its elements")
	}
	return n, nil
}

// allocatedType returns that of the nodes, for which the container derives from an allocator; or nil.
func allocatedType(container *types.Type, template string) *types.Type {
	const maxVisited = 64
	queue := []*types.Type{container}
	for i := 0; i < min(len(queue), maxVisited); i++ {
		t := queue[i]
		if standardTemplate(t) == template {
			return t
		}
		for _, member := range t.Members() {
			if member.IsBase {
				queue = append(queue, member.Type)
			}
		}
		// The node is the allocator's first argument. In a hash table, the allocator is that of a base.
		if arguments := t.Arguments(); len(arguments) > 0 && t != container {
			queue = append(queue, arguments[0])
		}
	}
	return nil
}

// wantsMore is false once the limit is reached. A container that is not cut short is followed to its end, to see that it is as long as it says.
func (n *nodes) wantsMore() bool { return n.Length <= n.limit || uint64(len(n.Items)) < n.limit }

func (n *nodes) add(addr uint64) error {
	if n.seen[addr] || uint64(len(n.Items)) == n.Length {
		return n.miscounted()
	}
	n.seen[addr] = true
	storage := n.owner.At(addr, n.node).Member("_M_storage")
	n.Items = append(n.Items, storage.As(n.element))
	return storage.Err
}

func (n *nodes) miscounted() error {
	return damaged(fmt.Sprintf("its links do not lead through %d elements", n.Length))
}

// result is given the error that ended the walk, if any.
func (n *nodes) result(err error) (values.List, error) {
	if err == nil && uint64(len(n.Items)) < min(n.Length, n.limit) {
		err = n.miscounted()
	}
	return n.List, err
}

// listContents goes round a ring, which the list's own header closes.
func listContents(impl values.Value, limit uint64) (values.List, error) {
	header := impl.Member("_M_node")
	n, err := newNodes(impl, header.Member("_M_size"), "_List_node", limit)
	end, endErr := header.Address()
	if err := cmp.Or(err, endErr); err != nil {
		return values.List{}, err
	}
	for node, at := header, end; n.wantsMore(); {
		node = node.Member("_M_next").Target()
		if err := requireLink(node, "_M_prev", at); err != nil {
			return n.result(err)
		}
		at, _ = node.Address()
		if at == end {
			break
		}
		if err := n.add(at); err != nil {
			return n.result(err)
		}
	}
	return n.result(nil)
}

// requireLink fails unless a node points back at the one that led to it.
func requireLink(node values.Value, member string, from uint64) error {
	back, err := node.Member(member).Uint()
	if err == nil && back != from {
		return damaged("its nodes do not point back at each other")
	}
	return err
}

// maxTreeHeight is that of a red-black tree which fills all memory.
const maxTreeHeight = 128

// treeContents gives the elements in order. The header stands in for the root's parent.
func treeContents(impl values.Value, limit uint64) (values.List, error) {
	n, err := newNodes(impl, impl.Member("_M_node_count"), "_Rb_tree_node", limit)
	header := impl.Member("_M_header")
	top, topErr := header.Address()
	if err := cmp.Or(err, topErr); err != nil {
		return values.List{}, err
	}
	return n.result(n.addSubtree(header.Member("_M_parent"), top, maxTreeHeight))
}

func (n *nodes) addSubtree(pointer values.Value, parent uint64, maxHeight int) error {
	addr, err := pointer.Uint()
	if err != nil || addr == 0 || !n.wantsMore() {
		return err
	}
	node := pointer.Target()
	if err := requireLink(node, "_M_parent", parent); err != nil {
		return err
	}
	if maxHeight == 0 {
		return n.miscounted()
	}
	if err := n.addSubtree(node.Member("_M_left"), addr, maxHeight-1); err != nil || !n.wantsMore() {
		return err
	}
	if err := n.add(addr); err != nil {
		return err
	}
	return n.addSubtree(node.Member("_M_right"), addr, maxHeight-1)
}

// hashContents follows the one chain that all nodes are on, whatever their buckets.
func hashContents(table values.Value, limit uint64) (values.List, error) {
	n, err := newNodes(table, table.Member("_M_element_count"), "_Hash_node", limit)
	if err != nil {
		return values.List{}, err
	}
	for next := table.Member("_M_before_begin", "_M_nxt"); n.wantsMore(); next = next.Target().Member("_M_nxt") {
		addr, err := next.Uint()
		if err != nil || addr == 0 {
			return n.result(err)
		}
		if err := n.add(addr); err != nil {
			return n.result(err)
		}
	}
	return n.result(nil)
}

// asMap is given a list of pairs.
func asMap(pairs values.List, err error) (values.Map, error) {
	m := values.Map{Length: pairs.Length}
	for _, pair := range pairs.Items {
		m.Entries = append(m.Entries, values.Entry{Key: pair.Member("first"), Value: pair.Member("second")})
	}
	return m, err
}
