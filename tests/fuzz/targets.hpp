#pragma once

#include <string>
#include <string_view>

/// What libFuzzer can be pointed at. Each aborts on a wrong answer, and has a seed that it accepts.
namespace deltamatch::fuzz {

void read_file(std::string_view bytes);
void read_wire(std::string_view bytes);
std::string wire_seed();
void read_number_text(std::string_view text);
void read_time_text(std::string_view text);

/// Pairs of a place and a byte, with which a journal is damaged.
void read_damaged_journal(std::string_view damage);
/// A frame's payload. It is given right checksums, and so reaches the decoder and the engine.
void read_journal_frame(std::string_view payload);
std::string journal_frame_seed();

/// Every action, and each part that a row can have.
constexpr std::string_view kEveryKindOfRow =
    "action,id,ref,time,account,symbol,side,quantity,price,fee,multiplier,lot,ratio,note\n"
    "cancel,k,c,,,,,,,,,,,\n"
    "new,a,,2026-03-02T10:00:00Z,A,K,buy,10,5,1,,,,\n"
    "new,b,,2026-03-02T10:01:00Z,A,K,sell,4,6.0000000001,,,a,,late\n"
    "new,c,,2026-03-02T10:02:00Z,P,K,buy,1,7,,50,,,\n"
    "new,d,,2026-03-02T10:03:00Z,P,K,buy,2,8,,50,,,\n"
    "amend,e,a,,,,,,5.5,,,,,\n"
    "split,s,,2026-03-02T11:00:00Z,,K,,,,,,,3:2,\n"
    "expire,x,,2026-03-02T12:00:00Z,P,K,,1,9,,,,,\n";

}  // namespace deltamatch::fuzz
