#pragma once

// GRAFT_PP_EACH(f, data, a, b, c) is f(data, 2, a) f(data, 1, b) f(data, 0, c), where the number,
// a literal, counts the items that follow. It takes up to 16 items.
#define GRAFT_PP_EACH(f, data, ...) \
  __VA_OPT__(GRAFT_PP_RESCAN(GRAFT_PP_EACH_STEP(f, data, __VA_ARGS__)))
#define GRAFT_PP_EACH_STEP(f, data, item, ...) \
  f(data, GRAFT_PP_COUNT(__VA_ARGS__), item)   \
      __VA_OPT__(GRAFT_PP_EACH_AGAIN GRAFT_PP_PARENS(f, data, __VA_ARGS__))
#define GRAFT_PP_EACH_AGAIN() GRAFT_PP_EACH_STEP
#define GRAFT_PP_PARENS ()
#define GRAFT_PP_RESCAN(...) GRAFT_PP_RESCAN4(GRAFT_PP_RESCAN4(GRAFT_PP_RESCAN4(__VA_ARGS__)))
#define GRAFT_PP_RESCAN4(...) \
  GRAFT_PP_UNWRAP(GRAFT_PP_UNWRAP(GRAFT_PP_UNWRAP(GRAFT_PP_UNWRAP(__VA_ARGS__))))

#define GRAFT_PP_MAX_COUNT 16
#define GRAFT_PP_COUNT(...)                                                                       \
  GRAFT_PP_17TH(__VA_ARGS__ __VA_OPT__(, ) 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, \
                0, )
#define GRAFT_PP_17TH(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, count, ...) count

// On an overload, this puts a one-line error at the caller's line; a static_assert would bury it.
#define GRAFT_REFUSE(message) __attribute__((unavailable(message)))

#define GRAFT_PP_UNWRAP(...) __VA_ARGS__
#define GRAFT_PP_FIRST(first, second) first
#define GRAFT_PP_SECOND(first, second) second
#define GRAFT_PP_TEXT(...) GRAFT_PP_TEXT_OF(__VA_ARGS__)
#define GRAFT_PP_TEXT_OF(...) #__VA_ARGS__

#define GRAFT_PP_COMMA_UNLESS_ZERO(number) GRAFT_PP_COMMA_IF_ANY(GRAFT_PP_NOTHING_IF_##number)
#define GRAFT_PP_NOTHING_IF_0
#define GRAFT_PP_COMMA_IF_ANY(...) __VA_OPT__(, )
