-- expect: exit=0 result=unchecked says=thread.0.says
return {
  size = 4,
  kernel = [=[ __global__ void speak(int n) { if (threadIdx.x < n) printf("thread %d says \033[2J\n", threadIdx.x); } ]=],
}
