/* An order with no customer, found out two inlined calls deep in a leaf function. */
#include "runtime.h"

struct customer { int id; volatile int discount; };
struct order { struct customer *customer; int price; };

FOLDED int discount_of(const struct customer *customer)
{
	FENCE(customer);
	int percent = customer->discount; /* @discount_of */
	FENCE(percent);
	return percent;
}

FOLDED int net_price(const struct order *order)
{
	int percent = discount_of(order->customer); /* @net_price */
	return order->price * (100 - percent);
}

APART int price_order(const struct order *order)
{
	return net_price(order) + 50; /* @price_order */
}

FOLDED int add_order(int total, const struct order *order)
{
	return total + price_order(order); /* @add_order */
}

APART int total_orders(const struct order *orders, int count)
{
	int total = 0;
	for (int i = 0; i < count; i++)
		total = add_order(total, &orders[i]); /* @total_orders */
	return total;
}

APART int close_day(struct customer *regular)
{
	struct order orders[] = {{regular, 120}, {regular, 80}, {0, 45}};
	return total_orders(orders, 3) + 1; /* @close_day */
}

int main(void)
{
	struct customer regular = {7, 10};
	return close_day(&regular) + 1; /* @main */
}
