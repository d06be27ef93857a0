
struct Events : Samples {
    std::vector<cudaEvent_t> events;
    size_t used = 0;
    void start() {
        if (used == events.size()) check(cudaEventCreate(&events.emplace_back()));
        check(cudaEventRecord(events[used++]));
    }
    void stop() { start(); }
    void end_run(bool keep) {
        float sum = 0, part = 0;
        for (size_t i = 0; i < used; i += 2, sum += part) check(cudaEventElapsedTime(&part, events[i], events[i + 1]));
        if (keep) ms.push_back(sum);
        used = 0;
    }
};
