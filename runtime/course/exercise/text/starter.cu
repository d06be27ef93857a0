// Set y[i] to 2 * x[i], for each i from 0 to n - 1.
__global__ void scale(float *y, const float *x, int n) {
  // Your code goes here.
}
