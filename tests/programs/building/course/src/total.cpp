#include "parts.h"

int total(const int *values, int count) try {
  int sum = 0;
  for (int i = 0; i < count; i++) sum += values[i];
  throw sum;
} catch (int sum) {
  return sum;
}
