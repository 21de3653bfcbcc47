package walk

import "testing"

func TestTheLowestFrameOfARecursionIsLiveIfItsCalleeIsClearOfStaleOnes(t *testing.T) {
	const stackStart, large, small, ping, pong = 0x100000, 0x7000, 0x100, 0x10, 0x20
	for room, want := range map[uint64]int{large + small: 0, large: 1} {
		var calls []placedCall
		for round := range uint64(4) {
			sp := stackStart + room + round*(large+small)
			calls = append(calls, placedCall{pc: ping, sp: sp}, placedCall{pc: pong, sp: sp + large})
		}
		overflowed := calls[0].sp - 3*(large+small)
		if got, isProved := firstLiveCall(calls, overflowed, stackStart); got != want || !isProved {
			t.Errorf("with %#x bytes below the frames, the first live one is %d (%t), want %d", room, got, isProved, want)
		}
	}
}
