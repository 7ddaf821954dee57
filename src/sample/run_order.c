#include "sample/run_order.h"

brg_run_order brg_run_order_new(brg_arena *arena, size_t count, size_t reach) {
    return (brg_run_order){.count = count,
                           .reach = reach,
                           .places = BRG_NEW(arena, uint32_t, count),
                           .turns = BRG_NEW(arena, uint32_t, count),
                           .starts = BRG_NEW(arena, size_t, count + 1),
                           .earlier = BRG_NEW(arena, int32_t, (reach + 1) * count + 1)};
}

static void list_earlier(brg_run_order *order) {
    for (size_t turn = 0; turn < order->count; turn++) {
        order->turns[order->places[turn]] = (uint32_t)turn;
    }
    size_t used = 0;
    for (size_t turn = 0; turn < order->count; turn++) {
        const size_t place = order->places[turn];
        const size_t end = brg_min(place + order->reach + 1, order->count);
        for (size_t other = place - brg_min(place, order->reach); other < end; other++) {
            order->earlier[used] = (int32_t)other - (int32_t)place;
            used += order->turns[other] < turn;
        }
        order->earlier[used] = 0;
        order->starts[turn + 1] = used += used % 2;
    }
}

void brg_shuffle_run_order(brg_run_order *order, brg_random_key key) {
    brg_random_order(key, order->places, order->count);
    list_earlier(order);
    order->fixed = false;
}

/* Counts with the bits reversed, so that consecutive places lie far apart. */
void brg_fix_run_order(brg_run_order *order) {
    if (order->fixed || order->count == 0) {
        return;
    }
    uint32_t *places = order->places;
    size_t filled = 1;
    places[0] = 0;
    for (size_t stride = (size_t)1 << 31; stride > 0; stride /= 2) {
        for (size_t i = 0, earlier = filled; i < earlier; i++) {
            if (places[i] + stride < order->count) {
                places[filled++] = places[i] + (uint32_t)stride;
            }
        }
    }
    list_earlier(order);
    order->fixed = true;
}
