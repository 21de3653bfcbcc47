package symbolize

import (
	"cmp"
	"slices"

	"corestack/internal/walk"
	"corestack/internal/walk/flow"
)

// When a call goes to another function than the one above it on the stack, tail calls led from the one to the other.
// The possible paths are taken from the code, since DWARF leaves out some jumps, such as clang's through memory.
// That also gives the addresses before DWARF is read, so that a compressed section is still inflated only once.

// maxTailFunctions bounds the functions that are read for one caller. Any further one may lead anywhere.
const maxTailFunctions = 32

// tailGraph is the functions that tail calls can lead to from a first one.
type tailGraph struct {
	first *tailNode
	// goal is the function that is on the stack, and anywhere stands for all whose jumps are not known.
	goal, anywhere *tailNode
	nodes          []*tailNode
}

type tailNode struct{ jumps []tailJump }

type tailJump struct {
	flow.Transfer
	from, to *tailNode
}

// findTailCalls returns a frame for each jump that lies on every path from target to a link's callee, innermost first.
func (n *Names) findTailCalls(target uint64, l link) (frames []*walk.Frame) {
	for _, jump := range slices.Backward(n.tailGraph(target, l.callee).unavoidableJumps()) {
		if n.hasDWARF(jump.At) {
			frame := walk.Frame{PC: jump.After, Lookup: jump.At, Method: l.caller.Method, Trust: l.caller.Trust}
			n.jumps[frame] = cmp.Or(n.jumps[frame], &frame)
			frames = append(frames, n.jumps[frame])
		}
	}
	return frames
}

func (n *Names) tailGraph(first uint64, goal *walk.Frame) *tailGraph {
	g := &tailGraph{goal: &tailNode{}, anywhere: &tailNode{}}
	byEntry := map[uint64]*tailNode{}
	var visit func(entry uint64) *tailNode
	visit = func(entry uint64) *tailNode {
		switch {
		case byEntry[entry] != nil:
			return byEntry[entry]
		case n.enters(entry, goal):
			return g.goal
		case len(g.nodes) == maxTailFunctions:
			return g.anywhere
		}
		transfers := n.code.transfersFrom(entry)
		if transfers == nil {
			return g.anywhere
		}
		if transfers.Contains(goal.Lookup) {
			return g.goal
		}
		node := &tailNode{}
		byEntry[entry] = node
		g.nodes = append(g.nodes, node)
		for _, transfer := range transfers.TailCalls {
			jump := tailJump{Transfer: transfer, from: node, to: g.anywhere}
			if target, isKnown := n.destination(transfer.Inst, goal); isKnown {
				jump.to = visit(target)
			}
			node.jumps = append(node.jumps, jump)
		}
		return node
	}
	g.first = visit(first)
	return g
}

// unavoidableJumps returns those that every path to the goal takes, in the order in which it does.
func (g *tailGraph) unavoidableJumps() (jumps []*tailJump) {
	for _, jump := range g.path(nil) {
		if g.path(jump) == nil {
			jumps = append(jumps, jump)
		}
	}
	return jumps
}

// path returns some jumps that may lead from the first function to the goal without taking the one to avoid, or nil.
func (g *tailGraph) path(avoid *tailJump) (jumps []*tailJump) {
	reachedBy := map[*tailNode]*tailJump{g.first: nil}
	for queue := []*tailNode{g.first}; len(queue) > 0; queue = queue[1:] {
		node := queue[0]
		if node == g.goal || node == g.anywhere {
			for ; node != g.first; node = reachedBy[node].from {
				jumps = append(jumps, reachedBy[node])
			}
			slices.Reverse(jumps)
			return jumps
		}
		for i := range node.jumps {
			jump := &node.jumps[i]
			if _, isReached := reachedBy[jump.to]; !isReached && jump != avoid {
				reachedBy[jump.to] = jump
				queue = append(queue, jump.to)
			}
		}
	}
	return nil
}
