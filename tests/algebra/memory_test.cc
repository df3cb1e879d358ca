#include "graft/algebra/data/memory.h"

#include <gtest/gtest.h>

#include <thread>
#include <vector>

#include "graft/trees/error.h"

namespace graft {
namespace {

constexpr size_t mebibyte = size_t{1} << 20;

TEST(Memory, AllocationsAreChargedUntilFreedOnAnyThread) {
  const auto budget = std::make_shared<MemoryBudget>(mebibyte);
  std::shared_ptr<void> memory;
  {
    const MemoryBudget::Use use(budget);
    memory = allocate_bytes(1000);
    EXPECT_THROW(allocate_bytes(mebibyte), Error);
    EXPECT_THROW(allocate_bytes(SIZE_MAX), Error);
  }
  EXPECT_EQ(reinterpret_cast<uintptr_t>(memory.get()) % 16, 0U);
  EXPECT_GE(budget->used(), 1000 + allocation_padding);
  EXPECT_TRUE(allocate_bytes(2 * mebibyte));
  std::jthread([&] { memory.reset(); }).join();
  EXPECT_EQ(budget->used(), 0U);
}

TEST(Memory, ARefusalByTheParentChargesNothing) {
  const auto parent = std::make_shared<MemoryBudget>(2 * mebibyte);
  {
    MemoryBudget child(MemoryBudget::unlimited, parent);
    child.charge(mebibyte + 5);
    EXPECT_THROW(child.charge(2 * mebibyte), Error);
    EXPECT_EQ(child.used(), mebibyte + 5);
    EXPECT_EQ(parent->used(), mebibyte);
  }
  EXPECT_EQ(parent->used(), 0U);
}

TEST(Memory, ThreadsLeaveBudgetsBalanced) {
  const auto parent = std::make_shared<MemoryBudget>(64 * mebibyte);
  MemoryBudget child(MemoryBudget::unlimited, parent);
  const auto churn = [&] {
    for (int i = 0; i < 100'000; ++i) {
      child.charge(700'000);
      child.release(700'000);
    }
  };
  {
    const std::jthread other(churn);
    churn();
  }
  EXPECT_EQ(child.used(), 0U);
  EXPECT_EQ(parent->used(), 0U);
}

TEST(Memory, ArenaPiecesDoNotOverlap) {
  Arena arena;
  std::vector<StringRef> copies;
  for (size_t size = 0; size < 20'000; size += 97) {
    copies.push_back(arena.copy(std::string(size, static_cast<char>(size))));
  }
  for (const StringRef& copy : copies) {
    EXPECT_EQ(copy.view(), std::string(copy.size(), static_cast<char>(copy.size())));
  }
}

}  // namespace
}  // namespace graft
