#include "state/disk.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <fstream>
#include <future>

#include <absl/cleanup/cleanup.h>
#include <rocksdb/db.h>
#include <rocksdb/memtablerep.h>
#include <rocksdb/sst_file_reader.h>
#include <rocksdb/sst_file_writer.h>

#include "base/executor.h"

namespace kith {
namespace {

namespace fs = std::filesystem;

// Each write deletes the marker of the one before it, and leaves its own. Two markers show a write
// lost in between, as when a backup reads the logs while the service retires one.
constexpr char kMarker = '~';
constexpr int kReadAttempts = 10;
constexpr std::uint64_t kShortLogBytes = 8 << 20;
constexpr std::uintmax_t kRoomToOpen = 256 << 10;

std::string Marker(std::uint64_t number) { return kMarker + std::to_string(number); }

absl::Status Explain(const rocksdb::Status& status, const fs::path& path) {
  if (status.ok()) return absl::OkStatus();
  if (status.IsNoSpace()) {
    return Failure("the disk of {} is full. Nothing is lost: make room, and start again",
                   path.string());
  }
  // RocksDB's own words name files and checksums, never values.
  if (status.IsCorruption()) {
    return Failure("{} is damaged ({}). Restore a good backup, or start with an empty folder",
                   path.string(), status.ToString());
  }
  return Failure("cannot use {}: {}", path.string(), status.ToString());
}

std::vector<fs::path> LogsIn(const fs::path& folder) {
  std::vector<fs::path> logs;
  std::error_code error;
  for (const fs::path& file : fs::directory_iterator(folder, error)) {
    if (file.extension() == ".log") logs.push_back(file);
  }
  return logs;
}

// A power cut can leave a file longer than what reached the disk. No whole write ends like that.
bool EndsInZeros(const fs::path& log) {
  std::array<char, 2> end{};
  std::ifstream file(log, std::ios::binary);
  return file.seekg(-std::ssize(end), std::ios::end).read(end.data(), end.size()) &&
         end == decltype(end){};
}

rocksdb::Options StoreOptions(const std::vector<fs::path>& logs = {}) {
  rocksdb::Options options;
  options.compression = rocksdb::kNoCompression;  // so that grep can check an erasure
  options.keep_log_file_num = 2;
  options.stats_dump_period_sec = 0;
  // Only after a power cut is it right to drop, in silence, all that follows a damaged record.
  options.wal_recovery_mode = std::ranges::any_of(logs, EndsInZeros)
                                  ? rocksdb::WALRecoveryMode::kPointInTimeRecovery
                                  : rocksdb::WALRecoveryMode::kTolerateCorruptedTailRecords;
  return options;
}

// Visits every entry but the marker, and returns that marker's number.
absl::StatusOr<std::uint64_t> ScanEntries(rocksdb::Iterator* owned, const fs::path& path,
                                          Disk::Visit visit) {
  const std::unique_ptr<rocksdb::Iterator> entry(owned);
  std::uint64_t marker = 0;
  for (entry->SeekToFirst(); entry->Valid(); entry->Next()) {
    const std::string_view key = entry->key().ToStringView();
    if (!key.starts_with(kMarker)) {
      KITH_RETURN_IF_ERROR(visit(key, entry->value().ToStringView()));
    } else if (std::exchange(marker,
                             std::strtoull(std::string(key.substr(1)).c_str(), nullptr, 10))) {
      return Explain(rocksdb::Status::Corruption("a write is missing"), path);
    }
  }
  KITH_RETURN_IF_ERROR(Explain(entry->status(), path));
  return marker;
}

rocksdb::ReadOptions ReadOnce() {
  rocksdb::ReadOptions options;
  options.fill_cache = false;
  return options;
}

class RocksDisk final : public Disk {
 public:
  explicit RocksDisk(fs::path folder) : folder_(std::move(folder)) {}
  RocksDisk(const RocksDisk&) = delete;
  RocksDisk& operator=(const RocksDisk&) = delete;
  ~RocksDisk() override {
    Wait().IgnoreError();
    db_.reset();
    if (lock_ >= 0) close(lock_);
  }

  absl::Status Open() {
    std::error_code error;
    if (fs::create_directories(folder_, error)) {
      fs::permissions(folder_, fs::perms::owner_all, error);
    }
    // RocksDB has a lock too, but rotates the owner's log before it tries that.
    lock_ = open(folder_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock_ < 0) {
      return Failure("cannot open the state folder {}: {}", folder_.string(),
                     error ? error.message() : std::generic_category().message(errno));
    }
    if (flock(lock_, LOCK_EX | LOCK_NB) != 0) {
      return Failure("another process is using the state folder {}", folder_.string());
    }

    // Opening copies the logs to a table, and RocksDB aborts if the disk fills up under that.
    const std::vector<fs::path> logs = LogsIn(folder_);
    std::uintmax_t needed = kRoomToOpen;
    for (const fs::path& log : logs) needed += fs::file_size(log, error);
    if (fs::space(folder_, error).available < needed) {
      return Explain(rocksdb::Status::NoSpace(), folder_);
    }

    rocksdb::Options options = StoreOptions(logs);
    options.create_if_missing = true;
    // Kith reads the store only when it starts, so merging the batches can wait for the flush.
    options.memtable_factory = std::make_shared<rocksdb::VectorRepFactory>();
    options.allow_concurrent_memtable_write = false;
    rocksdb::DB* db = nullptr;
    KITH_RETURN_IF_ERROR(Explain(rocksdb::DB::Open(options, folder_, &db), folder_));
    db_.reset(db);
    return absl::OkStatus();
  }

  absl::Status OpenToRead() {
    rocksdb::DB* db = nullptr;
    KITH_RETURN_IF_ERROR(Explain(
        rocksdb::DB::OpenForReadOnly(StoreOptions(LogsIn(folder_)), folder_, &db), folder_));
    db_.reset(db);
    return absl::OkStatus();
  }

  absl::Status Write(absl::FunctionRef<void(Put)> fill, bool sync) override {
    rocksdb::WriteBatch batch;
    fill([&](std::string_view key, std::optional<std::string_view> value) {
      value ? batch.Put(key, *value) : batch.Delete(key);
    });
    batch.Delete(Marker(marker_));
    batch.Put(Marker(++marker_), "");
    KITH_RETURN_IF_ERROR(Await(writing_));
    writing_ = executor_->Start([this, sync, batch = std::move(batch)]() mutable {
      rocksdb::WriteOptions options;
      options.sync = sync;
      const rocksdb::Status status = db_->Write(options, &batch);
      return status.ok() && sync ? KeepLogShort() : status;
    });
    return absl::OkStatus();
  }

  bool Writing() const override { return writing_.valid() && !IsDone(writing_); }
  bool Purging() const override { return purging_.valid() && !IsDone(purging_); }

  absl::Status Wait() override {
    Await(purging_).IgnoreError();
    return Await(writing_);
  }

  absl::Status Scan(Visit visit) override {
    KITH_RETURN_IF_ERROR(Wait());
    KITH_ASSIGN_OR_RETURN(marker_, ScanEntries(db_->NewIterator(ReadOnce()), folder_, visit));
    return absl::OkStatus();
  }

  void Purge(char prefix) override {
    purging_ = executor_->Start([this, prefix, written = writing_] {
      if (written.valid()) written.wait();
      const rocksdb::Status flushed = db_->Flush({});  // which retires the logs
      const char next = static_cast<char>(prefix + 1);
      const rocksdb::Slice first(&prefix, 1);
      const rocksdb::Slice last(&next, 1);
      rocksdb::CompactRangeOptions options;
      options.bottommost_level_compaction = rocksdb::BottommostLevelCompaction::kForceOptimized;
      return flushed.ok() ? db_->CompactRange(options, &first, &last) : flushed;
    });
  }

  absl::Status Ingest(const fs::path& file) {
    rocksdb::IngestExternalFileOptions options;
    options.write_global_seqno = false;
    return Explain(db_->IngestExternalFile({file}, options), folder_);
  }

 private:
  absl::Status Await(std::shared_future<rocksdb::Status>& job) {
    if (job.valid()) status_.Update(Explain(std::exchange(job, {}).get(), folder_));
    return status_;
  }

  // Replaying the log is the slowest part of a start, so it stays small beside the tables.
  rocksdb::Status KeepLogShort() {
    std::uint64_t logged = 0;
    std::uint64_t tabled = 0;
    db_->GetIntProperty(rocksdb::DB::Properties::kCurSizeAllMemTables, &logged);
    db_->GetIntProperty(rocksdb::DB::Properties::kLiveSstFilesSize, &tabled);
    if (logged < kShortLogBytes + tabled / 4) return rocksdb::Status::OK();
    rocksdb::FlushOptions options;
    options.allow_write_stall = true;
    return db_->Flush(options);
  }

  fs::path folder_;
  int lock_ = -1;
  std::unique_ptr<rocksdb::DB> db_;
  std::unique_ptr<Executor> executor_ = NewThreadExecutor();
  std::shared_future<rocksdb::Status> writing_, purging_;
  absl::Status status_;  // the first failure, after which nothing is written
  std::uint64_t marker_ = 0;
};

class BackupFile final : public Disk {
 public:
  explicit BackupFile(fs::path file) : file_(std::move(file)), reader_(StoreOptions()) {}

  absl::Status Open() {
    rocksdb::Status status = reader_.Open(file_);
    if (status.ok()) status = reader_.VerifyChecksum();
    if (status.ok()) return absl::OkStatus();
    return Failure("{} is not a whole Kith backup: {}", file_.string(), status.ToString());
  }

  absl::Status Scan(Visit visit) override {
    return ScanEntries(reader_.NewIterator(ReadOnce()), file_, visit).status();
  }
  absl::Status Wait() override { return absl::OkStatus(); }
  absl::Status Write(absl::FunctionRef<void(Put)> /*fill*/, bool /*sync*/) override {
    return Failure("a backup cannot be changed");
  }
  void Purge(char /*prefix*/) override {}

 private:
  fs::path file_;
  rocksdb::SstFileReader reader_;
};

absl::Status CopyEntries(Disk& disk, const fs::path& file) {
  rocksdb::SstFileWriter writer({}, StoreOptions());
  KITH_RETURN_IF_ERROR(Explain(writer.Open(file), file));
  fs::permissions(file, fs::perms::owner_read | fs::perms::owner_write);
  const auto copy = [&](std::string_view key, std::string_view value) {
    return Explain(writer.Put(key, value), file);
  };
  KITH_RETURN_IF_ERROR(disk.Scan(copy));
  return Explain(writer.Finish(), file);
}

}  // namespace

absl::StatusOr<std::unique_ptr<Disk>> OpenDisk(const fs::path& folder) {
  auto disk = std::make_unique<RocksDisk>(folder);
  KITH_RETURN_IF_ERROR(disk->Open());
  return disk;
}

absl::Status ReadDisk(const fs::path& folder, absl::FunctionRef<absl::Status(Disk&)> read) {
  if (std::error_code error; !fs::exists(folder / "CURRENT", error)) {
    return Failure("{} is not a state folder", folder.string());
  }
  // A running service may retire a file between our listing and our opening it.
  for (int attempt = 1;; ++attempt) {
    RocksDisk disk(folder);
    absl::Status status = disk.OpenToRead();
    if (status.ok()) status = read(disk);
    if (status.ok() || attempt == kReadAttempts) return status;
  }
}

absl::Status BackUpDisk(const fs::path& folder, const fs::path& file) {
  std::error_code error;
  const fs::path partial = file.string() + ".partial";
  const absl::Cleanup tidy = [&] { fs::remove(partial, error); };
  KITH_RETURN_IF_ERROR(ReadDisk(folder, [&](Disk& disk) { return CopyEntries(disk, partial); }));
  fs::rename(partial, file, error);
  return error ? Failure("cannot write {}: {}", file.string(), error.message()) : absl::OkStatus();
}

absl::Status ReadBackup(const fs::path& file, absl::FunctionRef<absl::Status(Disk&)> read) {
  BackupFile backup(file);
  KITH_RETURN_IF_ERROR(backup.Open());
  return read(backup);
}

absl::StatusOr<bool> HoldsState(const fs::path& folder) {
  KITH_ASSIGN_OR_RETURN(const std::unique_ptr<Disk> disk, OpenDisk(folder));
  const absl::Status first =
      disk->Scan([](std::string_view, std::string_view) { return absl::CancelledError(); });
  if (!absl::IsCancelled(first)) KITH_RETURN_IF_ERROR(first);
  return !first.ok();
}

absl::Status RestoreDisk(const fs::path& file, const fs::path& folder) {
  KITH_RETURN_IF_ERROR(BackupFile(file).Open());
  RocksDisk disk(folder);
  KITH_RETURN_IF_ERROR(disk.Open());
  KITH_RETURN_IF_ERROR(disk.Scan([&](std::string_view, std::string_view) {
    return Failure("{} already holds state. Restore into an empty folder", folder.string());
  }));
  return disk.Ingest(file);
}

}  // namespace kith
